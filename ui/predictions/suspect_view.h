#pragma once

#include "ui/canvas/box_drag.h"
#include "ui/canvas/picture_view.h"
#include "ui/predictions/review_queue.h"

namespace rl::ui {

/// The queue's current suspect, zoomed in, with the suggestion drawn over the label. The suggestion can be dragged,
/// which edits nothing yet.
class SuspectView : public PictureView {
  Q_OBJECT

 public:
  SuspectView(const ReviewQueue& queue, const CurrentRecord& record);

  /// Nothing while it is where the model put it.
  const std::optional<ExactBox>& draggedBox() const { return dragged_; }
  void resetBox();
  QRectF suggestionRect() const { return placeBox(suggestion(), imageRect()); }

 Q_SIGNALS:
  void dragged();

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;

 private:
  void refill();
  void zoomToSuspect();
  ExactBox suggestion() const;

  const ReviewQueue& queue_;
  const CurrentRecord& record_;
  std::optional<Suspect> shown_;  // stays until the next one's record has loaded
  std::optional<ExactBox> dragged_;
  std::optional<BoxDrag> drag_;
  std::optional<QPointF> panningFrom_;
};

}  // namespace rl::ui
