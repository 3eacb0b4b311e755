#pragma once

#include <optional>

#include "ui/canvas/box_drag.h"
#include "ui/canvas/picture_view.h"
#include "ui/document/comparer.h"
#include "ui/document/current_record.h"

namespace rl::ui {

/// The current record's picture, on which boxes are selected, drawn, moved, resized and nudged, and keypoints moved. A
/// drag, or an arrow key held down, is one edit, made when it ends; Escape aborts it.
class Canvas : public PictureView {
  Q_OBJECT

 public:
  Canvas(CurrentRecord& record, const Comparer& comparer);

  bool isDrawing() const { return drawing_; }
  /// The next drag draws a box.
  void setDrawing(bool drawing);
  /// Takes away the outline of a box that was drawn, once it has been added or given up.
  void clearDraft();
  /// Selects the next object and zooms onto it. After the last, it shows the whole picture again.
  void zoomToNext(int direction);
  QRectF rectOf(const Box& box) const { return placeBox(box.as<double>(), imageRect()); }

 Q_SIGNALS:
  void drawingChanged(bool drawing);
  void boxDrawn(const rl::ExactBox& box);
  void relabelRequested();
  void menuRequested(const QPoint& globalPosition);
  /// The pixel under the cursor and its value; empty outside the image.
  void pointed(const QString& readout);

 protected:
  bool event(QEvent* event) override;
  bool focusNextPrevChild(bool next) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  void keyReleaseEvent(QKeyEvent* event) override;
  void focusOutEvent(QFocusEvent* event) override;
  void leaveEvent(QEvent* /*event*/) override { hover({-1, -1}); }

 private:
  enum class State { Idle, Pressed, Panning, Dragging, Nudging, Banding, MovingPoint };

  void showRecord();
  /// The objects under a point that can be selected, the smallest first.
  std::vector<std::size_t> objectsAt(QPointF position) const;
  Qt::Edges handleAt(QPointF position) const;
  std::optional<std::size_t> keypointAt(QPointF position) const;
  /// The one selected box, or the least that holds them all. Nothing if they cannot be moved.
  std::optional<ExactBox> selectedBounds() const;
  /// The selected boxes as they are once their bounds have become `bounds`.
  ObjectChanges changesFor(const ExactBox& bounds) const;
  void beginOnObject(QPointF position);
  void finishBand(QPointF corner, bool wasClick);
  void paintProposals(QPainter& painter) const;
  void paintGuides(QPainter& painter, const Overlay& overlay, bool hasSelected) const;
  void nudge(QPointF pixels);
  void finish(bool commit);
  void hover(QPointF position);

  CurrentRecord& record_;
  const Comparer& comparer_;
  std::optional<RecordId> shown_;
  State state_ = State::Idle;
  bool drawing_ = false;
  std::optional<BoxDrag> drag_;
  std::optional<ExactBox> draft_;     // the box or the bounds as the drag or the nudge has them now
  std::optional<std::size_t> point_;  // the keypoint that was taken hold of
  QPointF pointAt_;                   // and where it is now, in fractions
  bool extends_ = false;              // the press was with Shift
  QPointF pressedAt_;
  QPointF lastClick_;
  bool cycles_ = false;  // a click without a drag goes on to the next box under the cursor
  std::optional<QPointF> cursor_;
};

}  // namespace rl::ui
