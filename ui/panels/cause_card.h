#pragma once

#include <QFrame>

#include "ui/document/analysis.h"
#include "ui/document/editor.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// Above the views: one of the causes that the audit has found, with a record before and after its fix.
class CauseCard : public QWidget {
  Q_OBJECT

 public:
  CauseCard(const DatasetModel& data, const Analysis& analysis, Editor& editor);

  /// Turns to the first cause of that check.
  void turnTo(Check check);

 private:
  QWidget* makePictures();
  void refill();
  void loadPictures();

  const DatasetModel& data_;
  const Analysis& analysis_;
  std::size_t index_ = 0;
  CausePtr shown_;
  QFrame* frame_ = new QFrame;
  QLabel* mark_ = makeLabel();
  QLabel* message_ = named(makeParagraph({}), "causeMessage");
  QLabel* evidence_ = makeParagraph({}, "muted");
  QLabel* line_ = makeParagraph({});
  QToolButton* fix_ = makeTextButton("fixCause", {}, {}, "primary");
  QToolButton* preview_ = makeTextButton("previewCause", tr("Preview…"), {}, "raised");
  QToolButton* dismiss_ = makeTextButton("dismissCause", tr("Dismiss"));
  QToolButton* next_ = makeTextButton("nextCause");
  std::array<QLabel*, 2> views_{};
  QWidget* pictures_ = makePictures();
  Task task_;
};

}  // namespace rl::ui
