#pragma once

#include <QWidget>

#include "core/predictions/scores/evaluation.h"
#include "ui/document/record_list.h"

namespace rl::ui {

/// The part of the Statistics view that scores the predictions on show, on the records that pass the filter. It takes
/// no room without predictions.
class EvaluationSection : public QWidget {
  Q_OBJECT

 public:
  EvaluationSection(const Analysis& analysis, RecordList& list);

  const std::optional<Evaluation>& evaluation() const { return evaluation_; }
  Task& task() { return task_; }

 Q_SIGNALS:
  void recordChosen(rl::RecordId record);

 protected:
  void showEvent(QShowEvent* /*event*/) override { refill(); }

 private:
  void refill();
  void build();
  QWidget* makeFigures() const;
  void showCases(const std::vector<ConfusionCell>& cells, const QString& meaning);

  const Analysis& analysis_;
  RecordList& list_;
  bool stale_ = true;
  std::optional<Evaluation> evaluation_;
  QWidget* page_ = nullptr;
  bool allClasses_ = false;
  Task task_{Task::Priority::Background};
};

}  // namespace rl::ui
