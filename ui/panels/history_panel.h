#pragma once

#include "ui/document/dataset_model.h"
#include "ui/document/editor.h"
#include "ui/panels/row_list.h"

namespace rl::ui {

/// The edits in order. A click steps back, or forward again, to just after one.
class HistoryPanel : public QWidget {
  Q_OBJECT

 public:
  HistoryPanel(const DatasetModel& data, Editor& editor, QAction* loadRecipe, QAction* saveRecipe);

 protected:
  void showEvent(QShowEvent* /*event*/) override { refill(); }

 private:
  void refill();
  void showMenu(const QPoint& position);

  const DatasetModel& data_;
  Editor& editor_;
  RowList* list_ = new RowList("history", tr("History"));
  std::vector<std::pair<std::uint64_t, ListRow>> worded_;  // by step: its revision, and its row
};

}  // namespace rl::ui
