#include "ui/document/vision_pass.h"

namespace rl::ui {

VisionPass::VisionPass(const DatasetModel& data) : data_(data) {
  connect(&data, &DatasetModel::replaced, this, &VisionPass::forget);
  connect(&data, &DatasetModel::sourceChanged, this, &VisionPass::catchUp);
}

void VisionPass::forget() {
  task_.drop();
  looker_ = nullptr;
  sight_ = nullptr;
  lookingAt_ = nullptr;
  paused_ = false;
  Q_EMIT changed();
}

void VisionPass::start(const Location& model) {
  forget();
  looker_ = std::make_shared<vision::Looker>(vision::Looker::Options{model});
  setPaused(false);
}

void VisionPass::setPaused(bool paused) {
  paused_ = paused;
  paused&& isCurrent() ? task_.drop() : run();
  Q_EMIT changed();
}

/// The first sample is left to finish, or a run of edits would keep it from ever being learnt.
void VisionPass::catchUp() {
  if (sight_ && data_.isComplete() && lookingAt_ != data_.source()) run();
}

void VisionPass::run() {
  task_.drop();
  lookingAt_ = data_.source();
  const auto adopt = [this](vision::SightPtr sight) {
    sight_ = std::move(sight);
    Q_EMIT changed();
    catchUp();
  };
  const auto reach = paused_ ? vision::Looker::Reach::SeenImages : vision::Looker::Reach::AllImages;
  task_.queue([looker = looker_, source = lookingAt_, reach, grew = task_.gate().relay<vision::SightPtr>(adopt)](
                  Job& job) { return looker->run(source, job, grew, reach); },
              [this, adopt](const Result<vision::SightPtr>& sight) {
                if (sight) return adopt(*sight);
                forget();
                Q_EMIT failed(sight.error());
              });
}

}  // namespace rl::ui
