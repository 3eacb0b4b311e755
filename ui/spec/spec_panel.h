#pragma once

#include <QWidget>

#include "ui/document/current_record.h"

namespace rl::ui {

class SpecPanel : public QWidget {
  Q_OBJECT

 public:
  SpecPanel(Document& document, RecordList& list, CurrentRecord& record);

  /// Runs the jobs that the status bar should show.
  Worker& worker() { return worker_; }

 private:
  Worker worker_{Worker::Priority::Background};
};

}  // namespace rl::ui
