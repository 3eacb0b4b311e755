#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

#include "ui/document/record_list.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// Counts and edits at the left; at the right, the running job with a button that cancels it, and the audit's verdict.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  /// Of several busy `tasks`, the first is shown.
  StatusBar(const DatasetModel& data, const Analysis& analysis, RecordList& list, std::vector<Task*> tasks);

 private:
  void showCounts();
  void showJob();
  void showFetched();
  void showVerdict();
  void filterForGravest();
  Task* busyTask() const;

  const DatasetModel& data_;
  const Analysis& analysis_;
  RecordList& list_;
  std::vector<Task*> tasks_;
  QLabel* counts_ = makeReadout("counts", "muted", sizedFont(12));
  QLabel* fetched_ = named(makeLabel({}, "muted"), "fetched");
  QLabel* stage_ = makeLabel({}, "muted");
  QProgressBar* progress_ = named(new QProgressBar, {}, tr("Progress"));
  QToolButton* cancel_ = makeIconButton("close", tr("Cancel"));
  QToolButton* verdict_ = makeTextButton("verdict");
  QTimer ticker_;
  QTimer meter_;
};

}  // namespace rl::ui
