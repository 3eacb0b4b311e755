#include "core/edit/recipe/recipe.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/dataset/added_files.h"
#include "core/edit/ops/split_ops.h"
#include "core/edit/recipe/edit_json.h"
#include "core/io/output_file.h"
#include "core/layout/label_map/label_map_reader.h"

namespace rl {
namespace {

constexpr std::int64_t kRecipeVersion = 4;

Json labelMapsToJson(const LabelMaps& maps, const Dataset& dataset) {
  Json json = {{"files", Json::array()}, {"used_by", Json::array()}};
  for (const LabelMapPtr& map : maps.maps) {
    json["files"].push_back({{"file", bytesToJson(dataset.sidecarName(map->file().path).text(), true)},
                             {"first_id", map->classes().empty() ? 0 : map->classes().front().id},
                             {"content", bytesToJson(map->serialize(), true)}});
  }
  const auto number = [](std::optional<std::size_t> index) { return index ? Json(*index) : Json(); };
  const bool uniform = std::ranges::count(maps.useByShard, maps.useByShard.front()) == std::ssize(maps.useByShard);
  for (const LabelMaps::Use& use : std::span(maps.useByShard).first(uniform ? 1 : maps.useByShard.size())) {
    json["used_by"].push_back({{"objects", number(use.objects)}, {"image", number(use.image)}});
  }
  return json;
}

Result<Layouts> withOtherLayout(Layouts layouts, const Json& json) {
  constexpr std::int64_t kMostFiles = 10'000'000;
  JsonFields fields(json);
  fields.requirePresent("layout");
  const Json* saved = fields.find("layout");
  const std::vector<const Json*> files = fields.elements("files");
  RL_TRY(fields.finish());
  RL_ASSIGN(const Layout layout, layoutFromJson(*saved));
  for (const Json* file : files) {
    RL_ASSIGN(const std::int64_t number, intFromJson(*file));
    if (number < 0 || number > kMostFiles) return fail("there is no file {}", number);
    layouts.assign(static_cast<std::size_t>(number), layout);
  }
  return layouts;
}

/// Later steps may name the records that one adds.
Result<> growFor(const Edit& edit, const Location& path, const Dataset& dataset, Recipe& recipe) {
  const auto* adds = edit.op.as<op::AddRecords>();
  if (!adds) return {};
  RL_TRY(fetchAddedFile(path, dataset, adds->file));
  Job job;
  RL_ASSIGN(recipe.grown, withAddedFile(recipe.grown ? *recipe.grown : dataset, adds->file, adds->split, job));
  return {};
}

bool sameContent(const LabelMaps& a, const LabelMaps& b) {
  return a.useByShard == b.useByShard &&
         std::ranges::equal(a.maps, b.maps, {}, &LabelMap::serialize, &LabelMap::serialize);
}

}  // namespace

Result<LabelMaps> labelMapsFromJson(const Json& json, const Location& root, std::size_t fileCount) {
  LabelMaps maps;
  JsonFields fields(json);
  for (const Json* element : fields.elements("files")) {
    JsonFields file(*element);
    const Location name = file.requiredBytes("file");
    const std::int64_t firstId = file.integer("first_id").value_or(0);
    std::string content = file.requiredBytes("content");
    RL_TRY(file.finish());
    RL_ASSIGN(ParsedLabelMap parsed, parseLabelMap(std::move(content), root / name, firstId));
    maps.maps.push_back(std::move(parsed.map));
  }
  for (const Json* element : fields.elements("used_by")) {
    JsonFields use(*element);
    const auto index = [&](const std::string& name) -> std::optional<std::size_t> {
      const auto number = use.integer(name);
      if (number && (*number < 0 || *number >= std::ssize(maps.maps)))
        use.reject("\"used_by\" names a label map that is not there");
      return number;
    };
    maps.useByShard.push_back({index("objects"), index("image")});
    RL_TRY(use.finish());
  }
  RL_TRY(fields.finish());
  if (maps.useByShard.size() == 1) maps.useByShard.resize(fileCount, LabelMaps::Use(maps.useByShard.front()));
  if (maps.useByShard.size() != fileCount) return fail("\"used_by\" must have one entry, or one for each file");
  return maps;
}

SchemaPtr Origin::schemaFor(const Dataset& dataset, std::vector<std::string>& warnings) const {
  if (fingerprint.empty() || fingerprint != dataset.fingerprint()) return dataset.schema;
  Schema schema = *dataset.schema;
  if (layouts && dataset.options.layout.empty()) {
    if (!ignoredLayoutsOf(dataset)) schema.layouts = *layouts;
    schema.layouts.all().front() = layouts->main();
  }
  const bool ownMaps = !labelMaps || !dataset.options.labelMap.empty() || sameContent(*labelMaps, schema.labelMaps);
  if (!ownMaps) {
    if (!schema.labelMaps.maps.empty())
      warnings.emplace_back("the edits started from another label map than the one beside the dataset; theirs is used");
    schema.labelMaps = *labelMaps;
  }
  return ownMaps && schema.layouts == dataset.schema->layouts ? dataset.schema
                                                              : std::make_shared<Schema>(std::move(schema));
}

void writeOrigin(Json& json, const EditedDataset& source) {
  const Dataset& dataset = *source.sources();
  json["dataset"] = dataset.fingerprint();
  const Layouts& layouts = source.startSchema()->layouts;
  json["layout"] = layoutToJson(layouts.main());
  for (const Layout& other : layouts.all().subspan(1))
    json["other_layouts"].push_back({{"layout", layoutToJson(other)}, {"files", Json::array()}});
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    if (const std::size_t index = layouts.indexOf(shard); index > 0)
      json["other_layouts"][index - 1]["files"].push_back(shard);
  }
  json["label_maps"] = labelMapsToJson(source.startSchema()->labelMaps, dataset);
}

Origin readOrigin(JsonFields& fields, const Dataset& dataset) {
  Origin origin{fields.bytes("dataset").value_or("")};
  if (const Json* layout = fields.find("layout")) origin.layouts = fields.take("layout", layoutFromJson(*layout));
  for (const Json* other : fields.elements("other_layouts")) {
    if (origin.layouts) origin.layouts = fields.take("other_layouts", withOtherLayout(*origin.layouts, *other));
  }
  if (const Json* maps = fields.find("label_maps"); maps && origin.fingerprint == dataset.fingerprint()) {
    origin.labelMaps = fields.take("label_maps", labelMapsFromJson(*maps, dataset.root, dataset.shards.size()));
  }
  return origin;
}

Result<Edit> readStep(const Json& json, const Origin& origin, const std::string& fingerprint, const Dataset& dataset) {
  if (origin.fingerprint == fingerprint || !json.contains("resolved")) return editFromJson(json, dataset);
  Json rule = json;
  rule["resolved"] = Json::object();
  if (json["resolved"].contains("reviewed")) rule["resolved"]["reviewed"] = json["resolved"]["reviewed"];
  return editFromJson(rule, dataset);
}

Recipe readRecipeFields(JsonFields& fields, const Location& path, const Dataset& dataset) {
  Recipe recipe{readOrigin(fields, dataset)};
  const std::string fingerprint = dataset.fingerprint();
  const bool byMainLayout = recipe.origin.ignoredLayoutsOf(dataset);
  fields.requirePresent("steps");
  for (const Json* element : fields.elements("steps")) {
    auto edit = readStep(*element, recipe.origin, fingerprint, recipe.grown ? *recipe.grown : dataset);
    if (const Result<> grown = edit ? growFor(*edit, path, dataset, recipe) : Result<>(); !grown)
      edit = Failure(grown.error());
    if (!edit) {
      fields.reject(fmt::format("step {}: {}", recipe.edits.size() + 1, edit.error().message()));
      break;
    }
    edit->byMainLayout = byMainLayout;
    recipe.edits.push_back(std::move(*edit));
  }
  return recipe;
}

Result<Recipe> readRecipe(const Location& path, const Dataset& dataset) {
  RL_ASSIGN(const std::string text, readTextFile(path));
  RL_ASSIGN(const Json json, inFile(path, parseJson(text)));
  JsonFields fields(json);
  fields.requireVersion(kRecipeVersion);
  fields.bytes("note");
  if (fields.find("workspace")) fields.reject("this is a workspace, not a recipe; open it as one");
  Recipe recipe = readRecipeFields(fields, path, dataset);
  RL_TRY(inFile(path, fields.finish()));
  return recipe;
}

Json recipeToJson(const EditedDataset& source) {
  Json json = {{"version", kRecipeVersion}, {"steps", Json::array()}};
  for (const StepPtr& step : source.steps()) json["steps"].push_back(editToJson(step->edit, source.dataset()));
  writeOrigin(json, source);
  return json;
}

std::string formatSavedJson(const Json& json) {
  std::vector<std::string> fields;
  for (const auto& [name, value] : json.items()) {
    std::vector<std::string> lines;
    if (name == "steps")
      std::ranges::transform(value, std::back_inserter(lines), [](const Json& step) { return dumpJson(step); });
    fields.push_back(fmt::format("  \"{}\": {}", name,
                                 lines.empty() ? dumpJson(value) : "[\n    " + join(lines, ",\n    ") + "\n  ]"));
  }
  return "{\n" + join(fields, ",\n") + "\n}\n";
}

Result<> writeRecipe(const Location& path, const EditedDataset& source) {
  RL_TRY(source.dataset().checkNotSource(path));
  RL_TRY(copyAddedFilesBeside(path, source.dataset()));
  return replaceFile(path, formatSavedJson(recipeToJson(source)));
}

}  // namespace rl
