#include "core/predictions/suspects/suspects.h"

#include "app/cli/dataset_command.h"
#include "app/cli/prediction_output.h"

namespace rl::cli {
namespace {

Json suspectToJson(const Suspect& suspect) {
  const bool isSpurious = suspect.kind == Suspect::Kind::SpuriousBox;
  return {{"record", suspect.record.value},
          {"object", orNull(suspect.object)},
          {"kind", kSuspectKindNames[suspect.kind]},
          {"score", floatToJson(static_cast<float>(suspect.chance))},
          {"reason", suspect.reason()},
          {"suggestion",
           {{"label", isSpurious ? Json() : bytesToJson(suspect.suggestedLabel, true)},
            {"box", isSpurious ? Json() : boxToJson(suspect.suggestedBox)}}}};
}

class SuspectsCommand final : public DatasetCommand {
 public:
  explicit SuspectsCommand(CLI::App& app) : DatasetCommand(app, Where::Taken) {
    addNumber(app, "--limit", limit_, 0, kAnyCount, "At most this many (default: 25, or all as JSON)");
  }

  Result<ExitStatus> run(Console& console) override {
    constexpr std::size_t kUsualLimit = 25;
    RL_ASSIGN(OpenedDataset opened, open(console));
    RL_TRY(requirePredictions(opened, console));
    RL_ASSIGN(const Suspects found,
              findSuspects(opened.models, *opened.history.kept, opened.selection(), console.job()));
    for (const std::string& warning : found.warnings) console.report(Severity::Warning, warning);

    const std::size_t limit = limit_.value_or(wantsJson() ? found.list.size() : kUsualLimit);
    const auto listed = std::span(found.list).first(std::min(limit, found.list.size()));
    if (wantsJson()) RL_TRY(printJson(console, opened, found, listed));
    if (!wantsJson()) printTable(console, found, listed);
    return console.status();
  }

 private:
  static Result<> printJson(Console& console, const OpenedDataset& opened, const Suspects& found,
                            std::span<const Suspect> listed) {
    Json head = {{"matched", Json::array()}, {"warnings", found.warnings}, {"total", found.list.size()}};
    for (const ComparedPtr& model : opened.models) head["matched"].push_back(matchToJson(*model));
    return console.printList(head, "suspects", [&] {
      for (const Suspect& each : listed) console.printItems(",\n" + dumpJson(suspectToJson(each)));
      return Result<>();
    });
  }

  static void printTable(Console& console, const Suspects& found, std::span<const Suspect> listed) {
    if (found.list.empty()) return console.print("No label is in doubt.");
    std::vector<std::vector<std::string>> rows{{"chance", "record", "box", "kind", ""}};
    for (const Suspect& each : listed) {
      rows.push_back({formatChance(each.chance), std::to_string(each.record.value),
                      each.object ? std::to_string(*each.object) : "", std::string(kSuspectKindNames[each.kind]),
                      each.reason()});
    }
    console.printTable(rows, "rrrll");
    if (listed.size() < found.list.size())
      console.print("and {} less likely; --limit shows more", formatCount(found.list.size() - listed.size()));
  }

  std::optional<std::size_t> limit_;
};

}  // namespace

const CommandKind kSuspectsCommand{"suspects", "List the labels that are most likely to be wrong or missing",
                                   makeCommand<SuspectsCommand>};

}  // namespace rl::cli
