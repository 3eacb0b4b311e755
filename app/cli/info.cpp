#include "app/cli/dataset_command.h"
#include "core/dataset/surveys/feature_survey.h"

namespace rl::cli {
namespace {

/// The classes of label files have a path only so that an export knows what to call them.
bool isInFile(const LabelMap& map, const Dataset& dataset) {
  return !dataset.ownLabelMap || map.file().path != dataset.ownLabelMap->file().path || isFile(map.file().path);
}

class InfoCommand final : public DatasetCommand {
 public:
  explicit InfoCommand(CLI::App& app) : DatasetCommand(app, Where::NotTaken) {}

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(const OpenedDataset opened, open(console));
    RL_ASSIGN(const FeatureSurvey survey, surveyRecords(opened.source(), nullptr, console.job()));
    wantsJson() ? console.printJson(toJson(opened.source(), survey)) : print(console, opened.source(), survey);
    return console.status();
  }

 private:
  static Json toJson(const RecordSource& source, const FeatureSurvey& survey) {
    const Dataset& dataset = source.dataset();
    Json json = {{"records", dataset.index.size()},
                 {"files", Json::array()},
                 {"payload", kPayloadKindNames[dataset.payloadKind]}};
    for (std::size_t i = 0; i < dataset.shards.size(); ++i) {
      const Shard& shard = dataset.shards[i];
      const RecordLabelMaps maps = source.schema()->labelMaps.forShard(i);
      const LabelMap* map = maps.objects ? maps.objects : maps.image;
      json["files"].push_back({{"path", shard.path.text()},
                               {"records", dataset.index.recordsOfShard(i).size()},
                               {"compression", kCompressionNames[shard.container->compression()]},
                               {"split", orNull(shard.split)},
                               {"bytes", shard.container->file().size()},
                               {"label_map", map && isInFile(*map, dataset) ? Json(map->file().path.text()) : Json()},
                               {"layout", source.schema()->layouts.indexOf(i)}});
    }
    for (const Layout& layout : source.schema()->layouts.all()) {
      json["layouts"].push_back(
          {{"name", layout.name}, {"image", orNull(layout[Role::Image])}, {"definition", layoutToJson(layout)}});
    }
    json["layout"] = Json(json["layouts"].front());
    json["features"] = Json::array();
    for (const FeatureUse& use : survey.features) {
      json["features"].push_back(
          {{"key", bytesToJson(use.feature.key, true)},
           {"type", use.feature.kind == FeatureKind::None ? Json() : Json(kFeatureKindNames[use.feature.kind])},
           {"sequence", use.feature.inLists},
           {"records", use.records},
           {"min_values", use.fewestValues},
           {"max_values", use.mostValues}});
    }
    json["findings"] = Json::array();
    for (const Notice& notice : dataset.notices()) json["findings"].push_back(noticeToJson(notice));
    return json;
  }

  static std::string roleOf(const Layouts& layouts, const std::string& key) {
    for (const Layout& layout : layouts.all()) {
      if (std::ranges::count(layout.boxKeys, key) > 0) return "boxes";
      const auto role = std::ranges::find(layout.keys.rbegin(), layout.keys.rend(), key);
      if (role != layout.keys.rend() && !key.empty())
        return std::string(kRoleNames.names[static_cast<std::size_t>(layout.keys.rend() - role - 1)]);
    }
    return layouts.any([&](const Layout& layout) { return layout.isPerObject(key); }) ? "per object" : "";
  }

  static void print(Console& console, const RecordSource& source, const FeatureSurvey& survey) {
    const Dataset& dataset = source.dataset();
    const Layouts& layouts = source.schema()->layouts;
    const auto number = [&](std::size_t index) { return layouts.all().size() > 1 ? fmt::format(" {}", index) : ""; };
    console.print("{} in {}", countOf(dataset.index.size(), "record"), countOf(dataset.shards.size(), "file"));
    std::vector<std::vector<std::string>> rows;
    for (std::size_t i = 0; i < dataset.shards.size(); ++i) {
      const Shard& shard = dataset.shards[i];
      const Compression compression = shard.container->compression();
      rows.push_back({displayPath(shard.name), formatCount(dataset.index.recordsOfShard(i).size()),
                      formatBytes(shard.container->file().size()), printable(shard.split),
                      compression == Compression::None ? "" : std::string(kCompressionNames[compression])});
      if (layouts.all().size() > 1) rows.back().push_back("layout" + number(layouts.indexOf(i)));
    }
    console.printTable(rows, "lrrlll");

    console.print("\nPayload: {}", kPayloadKindNames[dataset.payloadKind]);
    for (std::size_t i = 0; i < layouts.all().size(); ++i) {
      const Layout& layout = layouts.all()[i];
      console.print("Layout{}: {}", number(i), printable(layout.name));
      if (layout.hasBoxes())
        console.print("Boxes: {}, in {}", describe(layout.boxOrder), kBoxUnitNames[layout.boxUnits]);
    }
    for (const LabelMapPtr& map : source.schema()->labelMaps.maps) {
      console.print("Label map: {} ({})",
                    isInFile(*map, source.dataset()) ? displayPath(map->file().path) : "made from the labels",
                    countOf(map->classes().size(), "class", "classes"));
    }
    if (survey.features.empty()) return;
    rows = {{"feature", "type", "values", "records", "role"}};
    for (const FeatureUse& use : survey.features) {
      const std::string range = formatCount(use.fewestValues) +
                                (use.fewestValues == use.mostValues ? "" : " to " + formatCount(use.mostValues));
      rows.push_back({printable(use.feature.key), std::string(kFeatureKindNames[use.feature.kind]),
                      range + (use.feature.inLists ? " steps" : ""), formatCount(use.records),
                      roleOf(layouts, use.feature.key)});
    }
    console.print("");
    console.printTable(rows, "llrrl");
  }
};

}  // namespace

const CommandKind kInfoCommand{"info", "List the files, the layout and the features", makeCommand<InfoCommand>};

}  // namespace rl::cli
