#include <QSettings>

#include "core/edit/corrections.h"
#include "core/vision/model/model_files.h"
#include "ui/window/commands.h"

namespace rl::ui {
namespace {

constexpr auto kVisionTopic = "vision";
constexpr auto kModelSetting = "visionModel";

/// Starting the vision model's pass, and all that needs it.
class VisionCommands final : public Commands {
 public:
  explicit VisionCommands(const WindowParts& parts) : Commands(parts) {
    on(actions_.findMistakes, [this] { look([this] { actions_.showReview->trigger(); }); });
    on(actions_.lookAtImages, [this] { look(); });
    on(actions_.visionModel, [this] { askForModel({}); });
    on(actions_.findSimilar, [this] { findSimilar(); });
    on(actions_.findAlteredCopies, [this] { whenAllIsSeen([this] { findAlteredCopies(); }); });
    connect(&views_.objects(), &ObjectGrid::needsVision, actions_.lookAtImages, &QAction::trigger);
    connect(&vision_, &VisionPass::changed, this, &VisionCommands::followSight);
    connect(&vision_, &VisionPass::failed, this, [this](const Error& error) {
      banners_.post(kVisionTopic,
                    {Severity::Error, {sentence(error)}, {offerOf(tr("Vision Model…"), actions_.visionModel)}});
    });
    connect(&document_, &Document::replaced, this, [this] { task_.drop(); });
    connect(&task_, &Task::failed, this, [this](const Error& error) { banners_.refuse(sentence(error)); });
  }

 private:
  using Then = std::function<void()>;

  static Location chosenModel() { return QSettings().value(kModelSetting).toString().toStdString(); }

  /// Calls `then` once the pass is under way. Nothing is downloaded unless the user agrees.
  void look(const Then& then = {}) {
    if (vision_.isPaused()) vision_.setPaused(false);
    if (!vision_.isStarted() && chosenModel().empty() && !vision::hasUsualModel()) return askForModel(then);
    if (!vision_.isStarted()) start();
    if (then) then();
  }

  void askForModel(const Then& then) {
    askForVisionModel(window(), chosenModel(), [this, then](const Location& folder) {
      QSettings().setValue(kModelSetting, qs(folder.text()));
      start();
      if (then) then();
    });
  }

  void start() {
    banners_.dismiss(kVisionTopic);
    vision_.start(chosenModel());
  }

  void whenAllIsSeen(const Then& then) {
    look([this, then] {
      waiting_ = then;
      followSight();
    });
  }

  void followSight() {
    const vision::SightPtr sight = vision_.sight();
    if (!vision_.isStarted()) waiting_ = nullptr;
    if (waiting_ && !vision_.isUnfinished() && vision_.isCurrent()) std::exchange(waiting_, nullptr)();

    const std::vector<vision::Misplacement> misplacements =
        sight ? sight->misplacements : std::vector<vision::Misplacement>();
    if (std::exchange(told_, misplacements) == misplacements) return;
    if (misplacements.empty()) return banners_.dismiss(kVisionTopic);
    Banner banner{Severity::Warning};
    for (const vision::Misplacement& each : misplacements) banner.lines << sentence(each.describe());
    banner.actions = {{std::holds_alternative<BoxOrder>(misplacements.front().remedy) ? tr("Read Them That Way")
                                                                                      : tr("Move the Boxes"),
                       [this, misplacements] {
                         banners_.dismiss(kVisionTopic);
                         for (const vision::Misplacement& each : misplacements)
                           document_.apply(editFor(each, *document_.source()));
                       }}};
    banners_.post(kVisionTopic, banner);
  }

  /// The box that is in question or selected, or else the image on show.
  std::optional<ImagePart> startingPoint() const {
    if (const Suspect* suspect = views_.showsReview() ? models_.review.current() : nullptr)
      return ImagePart{suspect->record, suspect->isOfImage() ? std::nullopt : std::optional(suspect->box)};
    if (views_.editsCrops()) return views_.objects().currentPart();
    const Overlay::Object* object = models_.record.selectedObject();
    if (object) return ImagePart{models_.record.detail()->id, object->box};
    return models_.list.current() ? std::optional(ImagePart{*models_.list.current()}) : std::nullopt;
  }

  void findSimilar() {
    constexpr std::size_t kMostShown = 100;
    const std::optional<ImagePart> like = startingPoint();
    if (!like) return;
    const auto search = [this, like] {
      task_.run(
          [sight = vision_.sight(), like] { return vision::findSimilar(*sight, {.like = *like, .most = kMostShown}); },
          [this, like](const std::vector<vision::Similar>& similar) {
            Picked picked{.isRanked = true};
            for (const vision::Similar& each : similar) picked.items.push_back(each.part);
            models_.list.showPicked(std::move(picked));
            if (like->box) views_.objects().setOrder(ObjectOrder::Record);
            (like->box ? actions_.showObjects : actions_.showGrid)->trigger();
          });
    };
    const vision::Scene* scene = vision_.sight() && vision_.isCurrent() ? vision_.sight()->find(like->record) : nullptr;
    scene && scene->seen ? search() : whenAllIsSeen(search);
  }

  void findAlteredCopies() {
    models_.tasks.queue([sight = vision_.sight()](Job& job) { return vision::findAlteredCopies(*sight, job); },
                        [this, source = vision_.sight()->source](Result<AlteredCopies> copies) {
                          if (!copies)
                            return banners_.postFailure(tr("Cropped and mirrored copies were not looked for."),
                                                        copies.error());
                          if (!document_.isOpen() || &document_.dataset() != &source->dataset()) return;
                          if (copies->empty())
                            return banners_.postOutcome({tr("No image is a cropped or mirrored copy of another.")});
                          banners_.postOutcome({tr("Found %1 of cropped or mirrored copies. The audit now lists them "
                                                   "among the near-duplicates and leaks.")
                                                    .arg(counted(copies->size(), tr("pair"), tr("pairs")))});
                          analysis_.setAlteredCopies(std::move(*copies));
                        });
  }

  VisionPass& vision_ = analysis_.vision();
  Then waiting_;
  std::vector<vision::Misplacement> told_;
  Task task_;
};

}  // namespace

void addVisionCommands(const WindowParts& parts) {
  new VisionCommands(parts);
}

}  // namespace rl::ui
