#pragma once

#include <QMenu>

#include "ui/document/dataset_model.h"

namespace rl::ui {

/// Remembers each dataset that is opened, and lists them in a menu.
class RecentDatasets : public QObject {
  Q_OBJECT

 public:
  RecentDatasets(const DatasetModel& data, QMenu* menu);

 Q_SIGNALS:
  void changed();
  void chosen(const QStringList& inputs);

 private:
  void remember();
  void fillMenu();

  const DatasetModel& data_;
  QMenu* menu_;
};

}  // namespace rl::ui
