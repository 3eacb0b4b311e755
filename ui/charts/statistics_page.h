#pragma once

#include <QScrollArea>

#include "core/dataset/surveys/feature_survey.h"
#include "ui/document/record_list.h"

class QGridLayout;

namespace rl::ui {

/// The Statistics view: charts of the records that pass the filter. A bar that is chosen narrows the filter.
class StatisticsPage : public QScrollArea {
  Q_OBJECT

 public:
  StatisticsPage(Document& document, RecordList& list);

  /// Those on show.
  const std::optional<Statistics>& statistics() const { return statistics_; }
  Worker& worker() { return worker_; }

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;

 private:
  void invalidate();
  void refill();
  void build();
  void addClasses(QGridLayout& grid);
  QWidget* makeTotals() const;
  QWidget* makeFeatureTable() const;

  Document& document_;
  RecordList& list_;
  std::optional<Statistics> statistics_;
  std::optional<std::vector<FeatureUse>> features_;  // later, since they take reading every record
  bool stale_ = true;
  bool allClasses_ = false;
  Worker worker_{Worker::Priority::Background};
};

}  // namespace rl::ui
