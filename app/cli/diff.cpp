#include "core/report/diff.h"

#include "app/cli/dataset_command.h"
#include "core/report/versions.h"
#include "core/workspace/workspace_file.h"

namespace rl::cli {
namespace {

class DiffCommand final : public DatasetCommand {
 public:
  explicit DiffCommand(CLI::App& app) : DatasetCommand(app, Where::Taken, /*takesInputs=*/false) {
    app.add_option("A", before_, "The dataset before; --workspace applies to this one")->required();
    app.add_option("B", after_, "The dataset after, or a workspace of A")->required();
    addNumber(app, "--limit", limit_, 0, kAnyCount, "List at most this many records (default: 20, or 1000 in JSON)");
  }

  Result<ExitStatus> run(Console& console) override {
    setInputs({before_});
    RL_ASSIGN(const OpenedDataset before, open(console));
    setInputs({after_});
    RL_ASSIGN(const OpenedDataset after,
              isWorkspaceFile(after_) ? openWorkspace(before, console) : open(console, /*withWorkspace=*/false));
    RL_ASSIGN(const DatasetDiff diff,
              diffDatasets({before.source(), before.selection()}, {after.source(), after.selection()},
                           limit_.value_or(wantsJson() ? 1000 : 20), console.job()));
    if (diff.damaged > 0)
      console.report(Severity::Error, "{} could not be compared; `rlens verify` names them",
                     countOf(diff.damaged, "damaged record"));
    wantsJson() ? console.printJson(toJson(diff)) : print(console, diff);
    return diff.isEmpty() ? console.status() : ExitStatus::FoundProblems;
  }

 private:
  Result<OpenedDataset> openWorkspace(const OpenedDataset& before, Console& console) const {
    RL_ASSIGN(OtherVersion version, openVersion(after_, before.source(), {}, console.job()));
    for (const std::string& warning : version.warnings) console.report(Severity::Warning, warning);
    OpenedDataset after{.history = std::move(version.history)};
    RL_TRY(select(after, console.job()));
    return after;
  }

  static std::string_view kindOfDifference(const RecordDifference& difference) {
    return !difference.before ? "added" : !difference.after ? "removed" : "changed";
  }

  static Json toJson(const DatasetDiff& diff) {
    Json json = {{"added", diff.added}, {"removed", diff.removed},      {"changed", diff.changed},
                 {"same", diff.same},   {"differences", Json::array()}, {"classes", Json::array()}};
    for (const ClassDifference& each : diff.classes)
      json["classes"].push_back({{"id", each.id}, {"a", orNull(each.before)}, {"b", orNull(each.after)}});
    json["moved"] = Json::array();
    for (const auto& [splits, count] : diff.moved)
      json["moved"].push_back({{"a", splits.first}, {"b", splits.second}, {"records", count}});
    const auto number = [](std::optional<RecordId> id) { return id ? Json(id->value) : Json(); };
    for (const RecordDifference& difference : diff.differences) {
      Json features = Json::array();
      for (const FeatureChange& change : difference.changes)
        features.push_back({{"key", change.key}, {"a", orNull(change.before)}, {"b", orNull(change.after)}});
      json["differences"].push_back({{"kind", kindOfDifference(difference)},
                                     {"a", number(difference.before)},
                                     {"b", number(difference.after)},
                                     {"filename", orNull(difference.filename)},
                                     {"objects", difference.objects},
                                     {"features", std::move(features)}});
    }
    return json;
  }

  static void print(Console& console, const DatasetDiff& diff) {
    const auto shown = [](const std::string& summary) { return summary.empty() ? "absent" : summary; };
    for (const RecordDifference& difference : diff.differences) {
      console.print(trimmed(fmt::format("{} record {}  {}", kindOfDifference(difference),
                                        (difference.before ? difference.before : difference.after)->value,
                                        printable(difference.filename))));
      for (const std::string& words : difference.objects) console.print("  " + words);
      for (const FeatureChange& change : difference.changes) {
        if (std::ranges::count(difference.objectKeys, change.key) > 0) continue;
        console.print("  {}: {} → {}", printable(change.key), shown(change.before), shown(change.after));
      }
    }
    if (const std::uint64_t rest = diff.added + diff.removed + diff.changed - diff.differences.size(); rest > 0)
      console.print("and {} more", formatCount(rest));
    for (const ClassDifference& each : diff.classes) {
      console.print("label map, id {}: {} → {}", each.id, shown(printable(each.before)), shown(printable(each.after)));
    }
    for (const auto& [splits, count] : diff.moved)
      console.print("{} of {} moved to the split {}", countOf(count, "record"), printable(splits.first),
                    printable(splits.second));
    const std::string maps =
        diff.classes.empty() ? "" : "; the label maps differ in " + countOf(diff.classes.size(), "id");
    console.print("{} added, {} removed, {} changed, {} the same{}", formatCount(diff.added), formatCount(diff.removed),
                  formatCount(diff.changed), formatCount(diff.same), maps);
  }

  std::string before_;
  std::string after_;
  std::optional<std::size_t> limit_;
};

}  // namespace

const CommandKind kDiffCommand{"diff", "List the records that differ between two datasets", makeCommand<DiffCommand>};

}  // namespace rl::cli
