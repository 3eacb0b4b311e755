#include "core/storage/storage.h"
#include "ui/window/commands.h"
#include "ui/window/open_commands.h"

namespace rl::ui {
namespace {

constexpr auto kPredictionTopic = "predictions";

/// Adding and removing predictions, and saying how they fit the dataset.
class PredictionCommands final : public Commands {
 public:
  PredictionCommands(const WindowParts& parts, OpenCommands& files) : Commands(parts) {
    const auto start = [this] { return qs(document_.dataset().root.text()); };
    on(actions_.addPredictions, [this, start] {
      chooseFile(window(), {tr("Add Predictions: COCO Results, TFRecords, or Any One YOLO File"), start()},
                 [this](const Location& file) { add(file, Telling::All); });
    });
    on(actions_.addPredictionFolder, [this, start] {
      chooseFolder(window(), {tr("Add a Folder of Predictions"), start()},
                   [this](const Location& folder) { add(folder, Telling::All); });
    });
    on(actions_.removePredictions, [this] { remove(sets_.shown().compared->predictions->path); });
    on(actions_.reviewSuspects, [this] { actions_.showReview->trigger(); });
    on(actions_.forgetKept, [this] { document_.keep(*document_.history().kept, false); });
    connect(&files, &OpenCommands::predictionsOffered, this,
            [this](const Location& path, bool quietly) { add(path, quietly ? Telling::Warnings : Telling::All); });
    connect(&sets_, &PredictionSets::changed, this, &PredictionCommands::tell);
    connect(&document_, &Document::replaced, this, [this] {
      justAdded_.clear();
      told_.clear();
    });
  }

 private:
  enum class Telling { All, Warnings };

  /// One YOLO file stands for its folder.
  void add(const Location& path, Telling telling) {
    const Location resolved = resolvedPath(path.extension() == ".txt" ? path.parent() : path);
    justAdded_[resolved] = telling;
    told_.erase(resolved);
    banners_.dismiss(kPredictionTopic);
    document_.listPredictions(resolved, true);
    document_.afterChanges([this, resolved] {
      sets_.reread();
      sets_.choose(resolved);
    });
  }

  void remove(const Location& path) { document_.listPredictions(path, false); }

  /// Once for each set, though it is compared anew after every edit.
  void tell() {
    for (const ComparedPtr& each : sets_.all()) {
      const Location& path = each->predictions->path;
      if (!told_.try_emplace(path, true).second && std::exchange(told_[path], true)) continue;
      const auto added = justAdded_.extract(path);
      const QStringList warnings = sentences(each->warnings);
      const QString match = tr("Added %1.").arg(qs(each->describeMatch()));
      if (!warnings.isEmpty()) {
        banners_.post(kPredictionTopic, {Severity::Warning, warnings + QStringList{match}});
      } else if (added && added.mapped() == Telling::All) {
        Banner banner{Severity::Note, {match}};
        if (!views_.showsReview()) banner.actions = {offerOf(tr("Review Suspects"), actions_.showReview)};
        banners_.post(kPredictionTopic, banner);
      }
    }
    for (const auto& [path, error] : sets_.failures()) {
      if (!told_.try_emplace(path, false).second && !std::exchange(told_[path], false)) continue;
      Banner banner{Severity::Error,
                    {error.cancelled() ? tr("Reading the predictions was cancelled.") : sentence(error)}};
      if (!justAdded_.extract(path).empty()) {
        remove(path);
      } else if (!path.empty()) {
        banner.actions = {{tr("Try Again"), [this, again = path] { add(again, Telling::All); }},
                          {tr("Remove Them"), [this, gone = path] { remove(gone); }}};
      }
      banners_.post(kPredictionTopic, banner);
    }
  }

  PredictionSets& sets_ = analysis_.predictions();
  std::map<Location, Telling> justAdded_;
  std::map<Location, bool> told_;  // whether they could be used then
};

}  // namespace

void addPredictionCommands(const WindowParts& parts, OpenCommands& files) {
  new PredictionCommands(parts, files);
}

}  // namespace rl::ui
