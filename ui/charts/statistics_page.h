#pragma once

#include <QScrollArea>

#include "core/dataset/surveys/feature_survey.h"
#include "ui/document/viewing.h"

class QGridLayout;

namespace rl::ui {

/// The Statistics view: charts of the records that pass the filter. It counts no box whose class the filter rules out.
/// A bar that is chosen narrows the filter.
class StatisticsPage : public QScrollArea {
  Q_OBJECT

 public:
  /// Takes `head`, which stays above its own charts.
  StatisticsPage(const Analysis& analysis, RecordList& list, const Viewing& viewing, QWidget* head);

  /// Those on show.
  const std::optional<Statistics>& statistics() const { return statistics_; }
  Task& task() { return task_; }

 protected:
  void showEvent(QShowEvent* /*event*/) override { refill(); }
  void hideEvent(QHideEvent* event) override;

 private:
  void invalidate();
  void refill();
  void build();
  void addClasses(QGridLayout& grid);
  QWidget* makeTotals() const;
  QWidget* makeFeatureTable() const;

  const Analysis& analysis_;
  RecordList& list_;
  const Viewing& viewing_;
  QWidget* page_ = nullptr;
  std::optional<Statistics> statistics_;
  std::optional<std::vector<FeatureUse>> features_;  // later, since they take reading every record
  bool allClasses_ = false;
  Task task_{Task::Priority::Background};
};

}  // namespace rl::ui
