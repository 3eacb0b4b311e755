#pragma once

#include "core/vision/looker.h"
#include "ui/document/dataset_model.h"
#include "ui/document/task.h"

namespace rl::ui {

/// The vision model's pass over the images, which runs in the background once it is asked for. From then on its sight
/// follows the edits, a little behind them.
class VisionPass : public QObject {
  Q_OBJECT

 public:
  explicit VisionPass(const DatasetModel& data);

  /// Null until the first sample has been learnt from.
  const vision::SightPtr& sight() const { return sight_; }
  /// Whether the sight, if there is one, is of the labels as they are now.
  bool isCurrent() const { return !sight_ || sight_->source == data_.source(); }
  bool isStarted() const { return looker_ != nullptr; }
  /// Whether there are images left to look at, or nothing has been learnt yet.
  bool isUnfinished() const { return looker_ && (!sight_ || sight_->imagesLeft > 0); }
  bool isPaused() const { return paused_; }

  /// Afresh. An empty `model` stands for the usual one, which this may download.
  void start(const Location& model);
  /// Edits are still followed in the images that have been seen.
  void setPaused(bool paused);

  Task& task() { return task_; }

 Q_SIGNALS:
  /// Another sight, or another state.
  void changed();
  /// The pass is then as if it had never been started.
  void failed(const rl::Error& error);

 private:
  void run();
  void catchUp();
  void forget();

  const DatasetModel& data_;
  std::shared_ptr<vision::Looker> looker_;  // touched only by task_
  vision::SightPtr sight_;
  EditedDatasetPtr lookingAt_;
  bool paused_ = false;
  Task task_{Task::Priority::Background};
};

}  // namespace rl::ui
