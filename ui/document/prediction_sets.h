#pragma once

#include "core/import/predictions/loaded_predictions.h"
#include "ui/document/dataset_model.h"
#include "ui/document/task.h"

namespace rl::ui {

/// The predictions that the history lists, read and compared with the labels in the background, and which of them are
/// shown. The comparison may lag behind the edits.
class PredictionSets : public QObject {
  Q_OBJECT

 public:
  explicit PredictionSets(const DatasetModel& data);

  const std::vector<ComparedPtr>& all() const { return loaded_.compared(); }
  const std::map<Location, Error>& failures() const { return loaded_.failures(); }
  /// Whether all() are those that the history lists, compared with its labels.
  bool isCurrent() const;

  /// The set that was chosen, or else the last that was added. Its lowest score starts where F1 is best.
  ShownPredictions shown() const;
  void choose(const Location& path);
  void setMinScore(double score);

  /// Looks at the files again, and reads those that have changed or could not be read.
  void reread();

  Task& task() { return task_; }

 Q_SIGNALS:
  /// Other sets, or the same ones compared anew.
  void changed();
  /// After changed(), and for another choice or lowest score.
  void shownChanged();

 private:
  std::vector<Location> wantedPaths() const;
  void catchUp();

  const DatasetModel& data_;
  LoadedPredictions loaded_;
  EditedDatasetPtr source_;  // that loaded_ is up to date with
  std::vector<Location> paths_;
  std::optional<Location> chosen_;
  std::map<Location, double> minScores_;
  Task task_{Task::Priority::Background};
};

}  // namespace rl::ui
