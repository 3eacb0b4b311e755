#include "ui/tensor/plane_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/theme/theme.h"

namespace rl::ui {

PlaneView::PlaneView() : ZoomView(/*margin=*/4) {
  setMinimumSize(40, 40);
  setMouseTracking(true);
}

void PlaneView::setImage(QImage image) {
  const bool sameSize = image.size() == image_.size();
  image_ = std::move(image);
  sameSize ? update() : fit();
}

void PlaneView::setExtent(const QRectF& extent) {
  extent_ = extent;
  update();
  Q_EMIT zoomChanged();
}

QPoint PlaneView::cellAt(QPointF position) const {
  const QPointF cell = transform().inverted().map(position);
  return {static_cast<int>(std::floor(cell.x())), static_cast<int>(std::floor(cell.y()))};
}

void PlaneView::paintEvent(QPaintEvent* /*event*/) {
  if (image_.isNull()) return;
  QPainter painter(this);
  const QRect visible = transform().inverted().mapRect(QRectF(rect())).toAlignedRect() & image_.rect();
  painter.setRenderHint(QPainter::SmoothPixmapTransform, scale() * devicePixelRatioF() < 1);
  if (!visible.isEmpty()) painter.drawImage(transform().mapRect(QRectF(visible)), image_, visible);
  painter.setRenderHint(QPainter::SmoothPixmapTransform, false);
  painter.setPen(colours().border);
  painter.drawRect(transform().mapRect(QRectF(image_.rect())).adjusted(-1, -1, 0, 0));
  paintOver(painter);
}

void PlaneView::mousePressEvent(QMouseEvent* event) {
  grabbedAt_ = event->position();
}

void PlaneView::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() != Qt::NoButton && !isFitted())
    panBy(event->position() - std::exchange(grabbedAt_, event->position()));
  const QPoint cell = cellAt(event->position());
  Q_EMIT pointed(image_.rect().contains(cell) ? std::optional(cell) : std::nullopt);
}

}  // namespace rl::ui
