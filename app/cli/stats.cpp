#include "app/cli/dataset_command.h"
#include "core/query/charts.h"

namespace rl::cli {
namespace {

class StatsCommand final : public DatasetCommand {
 public:
  explicit StatsCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    app.add_flag("--features", features_, "Also summarise every feature, in a second pass");
  }

  Result<ExitStatus> run(Console& console) override {
    RL_ASSIGN(const OpenedDataset opened, open(console));
    RL_ASSIGN(const Statistics statistics, scanStatistics(opened.source(), opened.selection(), nullptr, console.job()));
    RL_ASSIGN(const FeatureSurvey survey,
              features_ ? surveyRecords(opened.source(), opened.selection(), console.job()) : FeatureSurvey());
    if (wantsJson()) {
      Json json = toJson(statistics);
      json["features"] = features_ ? toJson(survey) : Json();
      console.printJson(json);
    } else {
      print(console, statistics);
      if (features_) print(console, survey);
    }
    return console.status();
  }

 private:
  static Json toJson(const std::vector<ClassCount>& classes, const Statistics& statistics) {
    Json json = Json::array();
    for (const ClassCount& each : classes) {
      json.push_back({{"id", orNull(each.id)},
                      {"label", each.name.empty() ? Json() : bytesToJson(each.name, true)},
                      {"boxes", each.boxes},
                      {"image_labels", each.imageLabels},
                      {"records", each.records},
                      {"splits", Json::array()}});
      for (const auto& [split, records] : statistics.recordsBySplit)
        json.back()["splits"].push_back({{"split", orNull(split)}, {"count", statistics.usesIn(split, each)}});
    }
    return json;
  }

  static Json toJson(const Statistics& statistics) {
    Json json = {{"records", statistics.records},
                 {"boxes", statistics.boxes},
                 {"classes", toJson(statistics.classes, statistics)},
                 {"unused_classes", toJson(statistics.unusedClasses, statistics)},
                 {"splits", Json::array()},
                 {"boxes_per_record", Json::array()},
                 {"image_sizes", Json::array()}};
    for (const auto& [split, records] : statistics.recordsBySplit)
      json["splits"].push_back({{"split", orNull(split)}, {"records", records}});
    for (const auto& [boxes, records] : statistics.recordsByBoxCount)
      json["boxes_per_record"].push_back({{"boxes", boxes}, {"records", records}});
    for (const auto& [size, records] : statistics.recordsBySize) {
      json["image_sizes"].push_back({{"width", size.first}, {"height", size.second}, {"records", records}});
    }
    const Distributions& spread = statistics.spread;
    for (std::size_t bin = 0; bin < spread.boxesByArea.size(); ++bin) {
      json["box_areas"].push_back({{"from", floatToJson(bin == 0 ? 0 : Distributions::kAreaEdges[bin - 1])},
                                   {"boxes", spread.boxesByArea[bin]}});
    }
    for (std::size_t bin = 0; bin < spread.boxesByAspect.size(); ++bin) {
      json["box_aspects"].push_back({{"from", bin == 0 ? Json() : floatToJson(Distributions::kAspectEdges[bin - 1])},
                                     {"boxes", spread.boxesByAspect[bin]}});
    }
    json["box_centres"] = spread.boxesByCentre;
    return json;
  }

  static Json toJson(const FeatureSurvey& survey) {
    Json json = Json::array();
    for (const FeatureUse& each : survey.features) {
      const auto ifNumbers = [&](double value) { return each.numbers.count > 0 ? Json(value) : Json(); };
      json.push_back({{"key", bytesToJson(each.feature.key, true)},
                      {"type", kFeatureKindNames[each.feature.kind]},
                      {"sequence", each.feature.inLists},
                      {"records", each.records},
                      {"min_values", each.fewestValues},
                      {"max_values", each.mostValues},
                      {"min", ifNumbers(each.numbers.least)},
                      {"max", ifNumbers(each.numbers.most)},
                      {"mean", ifNumbers(each.numbers.mean())},
                      {"not_finite", each.numbers.notFinite}});
    }
    return json;
  }

  static void print(Console& console, const FeatureSurvey& survey) {
    std::vector<std::vector<std::string>> rows{{"feature", "type", "records", "values", "range"}};
    for (const FeatureUse& each : survey.features) {
      rows.push_back({printable(each.feature.key), std::string(kFeatureKindNames[each.feature.kind]),
                      formatCount(each.records), describeCounts(each), describeValues(each)});
    }
    console.print("");
    console.printTable(rows, "llrrl");
  }

  static std::string describeSpread(const std::map<std::size_t, std::uint64_t>& recordsByValue) {
    std::uint64_t total = 0;
    for (const auto& [value, records] : recordsByValue) total += records;
    auto median = recordsByValue.begin();
    for (std::uint64_t below = median->second; below * 2 < total; below += median->second) ++median;
    return fmt::format("{} to {}, median {}", formatCount(recordsByValue.begin()->first),
                       formatCount(recordsByValue.rbegin()->first), formatCount(median->first));
  }

  static void print(Console& console, const Statistics& statistics) {
    constexpr std::uint64_t kBarWidth = 24;
    console.print("{}, {}, {}", countOf(statistics.records, "record"), countOf(statistics.boxes, "box", "boxes"),
                  countOf(statistics.classes.size(), "class", "classes"));
    std::vector<std::vector<std::string>> rows;
    for (const auto& [split, records] : statistics.recordsBySplit) {
      if (!split.empty()) rows.push_back({printable(split), countOf(records, "record")});
    }
    if (statistics.boxes > 0) rows.push_back({"boxes in a record", describeSpread(statistics.recordsByBoxCount)});
    std::map<std::size_t, std::uint64_t> widths;
    std::map<std::size_t, std::uint64_t> heights;
    for (const auto& [size, records] : statistics.recordsBySize) {
      widths[size.first] += records;
      heights[size.second] += records;
    }
    if (!widths.empty())
      rows.insert(rows.end(), {{"image width", describeSpread(widths)}, {"image height", describeSpread(heights)}});
    console.printTable(rows, "ll");
    if (statistics.classes.empty()) return;

    const ClassBalance balance = classBalance(statistics);
    const std::size_t splits = balance.splits.size() > 1 ? balance.splits.size() : 0;
    rows = {{"id", "class", statistics.boxes > 0 ? "boxes" : "", "records"}};
    for (std::size_t i = 0; i < splits; ++i) rows.back().push_back(printable(balance.splits[i]));
    for (const auto& [each, filter, bySplit] : balance.classes) {
      std::string bar;
      for (std::uint64_t i = 0; i * statistics.classes.front().uses() < each.uses() * kBarWidth; ++i) bar += "▪";
      rows.push_back({each.id ? std::to_string(*each.id) : "", printable(each.name),
                      statistics.boxes > 0 ? formatCount(each.boxes) : "", formatCount(each.records)});
      for (std::size_t i = 0; i < splits; ++i) rows.back().push_back(formatCount(bySplit[i].count));
      rows.back().push_back(bar);
    }
    console.print("");
    console.printTable(rows, "rlrr" + std::string(splits, 'r') + 'l');
    if (!statistics.unusedClasses.empty())
      console.print("  and {} that only the label map has", formatCount(statistics.unusedClasses.size()));
  }

  bool features_ = false;
};

}  // namespace

const CommandKind kStatsCommand{"stats", "Count records, boxes and classes, without reading images",
                                makeCommand<StatsCommand>};

}  // namespace rl::cli
