#include "core/workspace/workspace_file.h"

#include <charconv>

#include <nlohmann/json.hpp>

#include "core/edit/recipe.h"
#include "core/edit/record_refs.h"
#include "core/workspace/dismissal_json.h"

namespace rl {
namespace {

constexpr std::int64_t kWorkspaceVersion = 1;

Result<Json> readWorkspaceJson(const fs::path& path) {
  RL_ASSIGN(const std::string text, readTextFile(path));
  auto json = parseJson(text);
  if (json && !json->contains("workspace"))
    json = fail("{}", json->contains("steps") ? "this is a recipe, not a workspace" : "this is not a workspace");
  if (!json) return failIn(displayPath(path), json.error());
  return json;
}

Result<LoadedHistory> historyFromJson(const Json& json, const DatasetPtr& dataset, Job& job) {
  LoadedHistory loaded;
  History& history = loaded.history;
  JsonFields fields(json);
  fields.requireVersion(kWorkspaceVersion);
  fields.find("workspace");
  Recipe recipe = readRecipeFields(fields, *dataset);
  for (const Json* colour : fields.elements("colours")) RL_TRY(readColour(*colour, history));
  for (const Json* element : fields.elements("dismissed")) {
    RL_ASSIGN(const ReadDismissal read, dismissalFromJson(*element, *dataset));
    if (read.firstMiss) return failIn("a dismissed finding", *read.firstMiss);
    history.dismiss(read.dismissal, true);
  }
  if (const Json* audit = fields.find("audit"))
    history.audit = fields.take("audit", auditSettingsFromJson(*audit)).value_or(AuditSettings());
  const Json* reviewed = fields.find("reviewed");
  RL_TRY(fields.finish());
  if (recipe.origin.fingerprint != dataset->fingerprint())
    loaded.warnings.emplace_back("the workspace was saved from other files than these");
  if (reviewed) {
    RL_ASSIGN(const FoundRecords found, findRecords(*reviewed, *dataset));
    if (found.firstMiss) return failIn("a review mark", *found.firstMiss);
    history.mark(found.records, true);
  }
  EditResolver resolver({dataset, recipe.origin.schemaFor(*dataset, loaded.warnings), {}}, history.judgements(),
                        nullptr, job);
  RL_TRY(resolver.addAll(std::move(recipe.edits)));
  history.source = resolver.result();
  history.steps = history.source->steps();
  return loaded;
}

Json historyToJson(const History& history) {
  const Dataset& dataset = history.source->dataset();
  Json json = recipeToJson(*history.source);
  json["version"] = kWorkspaceVersion;
  json["reviewed"] = recordsToJson(*history.reviewed, dataset);
  json["colours"] = Json::array();
  for (const auto& [title, colour] : history.colours) json["colours"].push_back(colourToJson(title, colour));
  json["audit"] = auditSettingsToJson(history.audit);
  json["dismissed"] = Json::array();
  for (const Dismissal& each : listDismissals(*history.dismissals))
    json["dismissed"].push_back(dismissalToJson(each, dataset));
  return json;
}

}  // namespace

Json colourToJson(const std::string& title, std::uint32_t colour) {
  return {{"name", bytesToJson(title, true)}, {"colour", fmt::format("#{:06x}", colour & 0xffffff)}};
}

Result<> readColour(const Json& json, History& history) {
  JsonFields fields(json);
  const std::string title = fields.requiredBytes("name");
  const std::string text = fields.requiredBytes("colour");
  RL_TRY(fields.finish());
  if (text.size() != 7 || std::from_chars(&text[1], &text[7], history.colours[title], 16).ptr != &text[7]) {
    return fail("\"{}\" is not a colour such as #4ade80", printable(text));
  }
  return {};
}

Result<> writeWorkspaceFile(const fs::path& path, const History& history) {
  const Dataset& dataset = history.source->dataset();
  RL_TRY(dataset.checkNotSource(path));
  Json files = Json::array();
  for (const Shard& shard : dataset.shards)
    files.push_back({{"file", bytesToJson(shard.name.native(), true)}, {"offset", shard.start.value}});
  const fs::path root = dataset.root.lexically_relative(resolvedPath(path.parent_path()));

  Json json = historyToJson(history);
  json["workspace"] = {{"root", bytesToJson(root.native(), true)}, {"files", std::move(files)}};
  return replaceFile(path, formatSavedJson(json));
}

bool savesAlike(const History& a, const History& b) {
  return historyToJson(a) == historyToJson(b);
}

Result<LoadedHistory> readWorkspaceFile(const fs::path& path, const DatasetPtr& dataset, Job& job) {
  RL_ASSIGN(const Json json, readWorkspaceJson(path));
  auto loaded = historyFromJson(json, dataset, job);
  if (!loaded) return failIn(displayPath(path), loaded.error());
  return loaded;
}

Result<OpenOptions> datasetOfWorkspaceFile(const fs::path& path) {
  RL_ASSIGN(const Json json, readWorkspaceJson(path));
  JsonFields fields(json["workspace"]);
  const fs::path root = path.parent_path() / fields.requiredBytes("root");
  OpenOptions options;
  for (const Json* element : fields.elements("files")) {
    JsonFields file(*element);
    options.inputs.push_back(resolvedPath(root) / file.requiredBytes("file"));
    options.byteOffsets.push_back(file.integer("offset").value_or(0));
  }
  if (options.inputs.empty() || !isFile(options.inputs.front())) {
    return fail("{}: its dataset is not in {}; open the dataset first, and then the workspace", displayPath(path),
                displayPath(resolvedPath(root)));
  }
  return options;
}

}  // namespace rl
