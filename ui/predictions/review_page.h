#pragma once

#include <QFrame>
#include <QPushButton>
#include <QStackedWidget>

#include "ui/predictions/suspect_view.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// The Review view: one suspect at a time as a question, with its two answers and a tally of the recent ones.
class ReviewPage : public QFrame {
  Q_OBJECT

 public:
  ReviewPage(ReviewQueue& queue, const Analysis& analysis, const CurrentRecord& record, QAction* findMistakes,
             QAction* addPredictions);

  SuspectView& view() const { return *view_; }
  /// With the box where it has been dragged, and as `label` if one is given.
  void accept(const std::optional<std::string>& label = std::nullopt) { queue_.accept(view_->draggedBox(), label); }

 protected:
  void showEvent(QShowEvent* event) override;
  void hideEvent(QHideEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  class Tally;

  void refill();
  void refillQuestion(const Suspect& suspect);
  void refillEmptyPage();

  ReviewQueue& queue_;
  const PredictionSets& sets_;
  const VisionPass& vision_;
  QStackedWidget* stack_ = new QStackedWidget;
  SuspectView* view_;
  QLabel* question_ = makeReadout("question", "", sizedFont(17, QFont::DemiBold));
  QLabel* reason_ = makeReadout("reason");
  QLabel* place_ = named(makeLabel(), "queuePlace");
  QLabel* chance_ = makeLabel({}, "muted");
  QPushButton* accept_ = named(makePushButton({}, [this] { accept(); }), "accept");
  QPushButton* keep_ = named(makePushButton({}, [this] { queue_.keep(); }), "keep");
  Tally* tally_;
  QLabel* tallyText_ = named(makeLabel({}, "muted"), "tally");
  NoteLabel* warning_ = named(new NoteLabel, "reviewWarning");
  QLabel* emptyTitle_ = named(makeLabel({}, "title"), "emptyTitle");
  QLabel* emptyText_ = makeParagraph({}, "muted");
  QLabel* hint_ = makeReadout("reviewHint", "muted", sizedFont(12));
  QToolButton* find_;
  QToolButton* add_;
  QPushButton* more_ = named(makePushButton({}, [this] { queue_.includeUnlikely(); }), "moreSuspects");
};

}  // namespace rl::ui
