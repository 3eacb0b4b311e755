#pragma once

#include <QLabel>
#include <QProgressBar>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

#include "ui/document/record_list.h"

namespace rl::ui {

/// Counts and edits at the left; at the right, the running job with its progress and a button that cancels it.
class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  /// Of several busy `workers`, the first is shown.
  StatusBar(const Document& document, const RecordList& list, std::vector<Worker*> workers);

 private:
  void showCounts();
  void showJob();
  Worker* busyWorker() const;

  const Document& document_;
  const RecordList& list_;
  std::vector<Worker*> workers_;
  QLabel* counts_;
  QLabel* stage_;
  QProgressBar* progress_;
  QToolButton* cancel_;
  QTimer ticker_;
};

}  // namespace rl::ui
