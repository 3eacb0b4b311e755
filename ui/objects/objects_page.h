#pragma once

#include <QLabel>

#include "ui/objects/object_grid.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// The Objects view: the crops, under a row with their count, their order and what can be done to them.
class ObjectsPage : public QWidget {
  Q_OBJECT

 public:
  ObjectsPage(ObjectGrid* grid, QAction* relabel, QAction* remove);

  ObjectGrid& grid() const { return *grid_; }

 private:
  void showCount();

  ObjectGrid* grid_;
  QLabel* count_ = makeReadout("objectCount");
};

}  // namespace rl::ui
