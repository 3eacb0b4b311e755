#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

#include "ui/document/record_list.h"

namespace rl::ui {

/// Counts and edits at the left; at the right, the running job with a button that cancels it, and the audit's verdict.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  /// Of several busy `workers`, the first is shown.
  StatusBar(Document& document, RecordList& list, std::vector<Worker*> workers);

 private:
  void showCounts();
  void showJob();
  void showVerdict();
  void filterForGravest();
  Worker* busyWorker() const;

  Document& document_;
  RecordList& list_;
  std::vector<Worker*> workers_;
  QLabel* counts_;
  QLabel* stage_;
  QProgressBar* progress_;
  QToolButton* cancel_;
  QToolButton* verdict_;
  QTimer ticker_;
};

}  // namespace rl::ui
