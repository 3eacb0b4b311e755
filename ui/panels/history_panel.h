#pragma once

#include "ui/document/document.h"
#include "ui/panels/row_list.h"

namespace rl::ui {

/// The edits in order. A click steps back, or forward again, to just after one.
class HistoryPanel : public QWidget {
  Q_OBJECT

 public:
  HistoryPanel(Document& document, QAction* loadRecipe, QAction* saveRecipe);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refill();
  void showMenu(const QPoint& position);

  Document& document_;
  RowList* list_;
  std::vector<std::pair<std::uint64_t, QString>> worded_;  // by step: its revision, and its description
};

}  // namespace rl::ui
