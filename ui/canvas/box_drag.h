#pragma once

#include <optional>

#include <QPointF>
#include <QRectF>
#include <QSizeF>

#include "core/image/box.h"

namespace rl::ui {

/// The geometry of one drag that draws, moves or resizes a box. Points are fractions of the image.
///
/// What the drag changes lands on whole pixels and stays inside the image; sides that it does not touch keep their
/// value.
class BoxDrag {
 public:
  /// Takes hold of `edges`, or with none of the whole box, at `grip`. `pixels` is the size of the grid to snap to.
  BoxDrag(const ExactBox& box, Qt::Edges edges, QPointF grip, QSizeF pixels);
  static BoxDrag draw(QPointF start, QSizeF pixels);

  void dragTo(QPointF point);
  const ExactBox& box() const { return box_; }
  /// Whether the result differs from the start, and has an area.
  bool madeChange() const { return box_ != start_ && box_.width() != 0 && box_.height() != 0; }

 private:
  ExactBox start_;
  ExactBox box_;
  Qt::Edges edges_;  // none when moving
  QPointF grip_;
  QSizeF pixels_;
};

/// `box` moved by whole pixels, but not out of the image, or further out of it.
ExactBox shifted(const ExactBox& box, QPointF by, QSizeF pixels);

/// The sides of `rect` whose handle or edge is under `point`. In widget coordinates.
Qt::Edges edgesAt(const QRectF& rect, QPointF point);
Qt::CursorShape cursorFor(Qt::Edges edges);

}  // namespace rl::ui
