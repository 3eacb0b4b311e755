#include "core/predictions/suspects/suspects.h"

#include "app/cli/dataset_command.h"
#include "app/cli/prediction_output.h"
#include "core/edit/corrections.h"
#include "core/edit/recipe/edit_json.h"
#include "core/import/predictions/loaded_predictions.h"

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
    app.add_flag("--vision", withVision_, "Look at the pictures too, though there are predictions");
    addNumber(app, "--limit", limit_, 0, kAnyCount, "At most this many (default: 25, or all as JSON)");
  }

  Result<ExitStatus> run(Console& console) override {
    constexpr std::size_t kUsualLimit = 25;
    RL_ASSIGN(OpenedDataset opened, open(console));
    if (!withOwnPredictions(opened.history.predictions, opened.dataset()).empty())
      RL_TRY(requirePredictions(opened, console));
    vision::SightPtr sight;
    if (opened.models.empty() || withVision_ || namesModel()) {
      RL_ASSIGN(sight, look(opened, true, console));
    }
    RL_ASSIGN(Suspects found, findSuspects(opened.models, *opened.history.kept, opened.selection(), console.job(),
                                           sight ? &sight->suspects : nullptr));
    for (const vision::Misplacement& each : sight ? sight->misplacements : std::vector<vision::Misplacement>()) {
      steps_.push_back(editToJson(editFor(each, opened.source()), RecordRefs(opened.dataset())));
      found.warnings.push_back(
          fmt::format("{}, so they are not judged one by one. This step in a recipe mends them: {}", each.describe(),
                      dumpJson(steps_.back())));
    }
    for (const std::string& warning : found.warnings) console.report(Severity::Warning, warning);

    const std::size_t limit = limit_.value_or(wantsJson() ? found.list.size() : kUsualLimit);
    const auto listed = std::span(found.list).first(std::min(limit, found.list.size()));
    if (wantsJson()) RL_TRY(printJson(console, opened, found, listed));
    if (!wantsJson()) printTable(console, found, listed);
    return console.status();
  }

 private:
  Result<> printJson(Console& console, const OpenedDataset& opened, const Suspects& found,
                     std::span<const Suspect> listed) const {
    Json head = {
        {"matched", Json::array()}, {"warnings", found.warnings}, {"steps", steps_}, {"total", found.list.size()}};
    for (const ComparedPtr& model : opened.models) head["matched"].push_back(matchToJson(*model));
    return console.printList(head, "suspects", [&] {
      for (const Suspect& each : listed) console.printItems(",\n" + dumpJson(suspectToJson(each)));
      return Result<>();
    });
  }

  static void printTable(Console& console, const Suspects& found, std::span<const Suspect> listed) {
    if (found.list.empty())
      return console.print(found.warnings.empty() ? "No label is in doubt." : "No suspects to list.");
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

  bool withVision_ = false;
  std::optional<std::size_t> limit_;
  Json steps_ = Json::array();
};

}  // namespace

const CommandKind kSuspectsCommand{"suspects", "List the labels that are most likely to be wrong or missing",
                                   makeCommand<SuspectsCommand>};

}  // namespace rl::cli
