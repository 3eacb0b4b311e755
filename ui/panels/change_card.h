#pragma once

#include <QFrame>

#include "ui/document/comparer.h"
#include "ui/panels/row_list.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// What the version that is being compared has changed in the current record, with the answers to it.
class ChangeCard : public QFrame {
  Q_OBJECT

 public:
  ChangeCard(Comparer& comparer, const RecordList& list, QAction* accept, QAction* reject, QAction* acceptAll);

 private:
  void refill();

  Comparer& comparer_;
  const RecordList& list_;
  RowList* rows_ = new RowList("changes", tr("Changes in the other version"));
  QLabel* notes_ = named(makeParagraph({}, "muted"), "theirNotes");
  QToolButton* acceptAll_;
};

}  // namespace rl::ui
