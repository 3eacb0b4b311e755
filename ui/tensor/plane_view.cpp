#include "ui/tensor/plane_view.h"

#include <QPainter>
#include <QWheelEvent>

#include "ui/theme/theme.h"

namespace rl::ui {

PlaneView::PlaneView() {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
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

double PlaneView::fittingScale() const {
  constexpr double kMargin = 4;
  const QSizeF size = extent().size().expandedTo({1, 1});
  return std::min((width() - 2 * kMargin) / size.width(), (height() - 2 * kMargin) / size.height());
}

void PlaneView::fit() {
  scale_.reset();
  update();
  Q_EMIT zoomChanged();
}

void PlaneView::zoomTo(double scale, QPointF cell) {
  const QPointF fromMiddle = transform().map(cell) - QRectF(rect()).center();
  scale_ = std::clamp(scale, std::min(fittingScale() / 2, 1 / devicePixelRatioF()), std::max(fittingScale() * 2, 64.0));
  centre_ = cell - fromMiddle / *scale_;
  update();
  Q_EMIT zoomChanged();
}

QTransform PlaneView::transform() const {
  const QPointF origin = QRectF(rect()).center() - (scale_ ? centre_ : extent().center()) * scale();
  return {scale(), 0, 0, scale(), std::round(origin.x()), std::round(origin.y())};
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

void PlaneView::wheelEvent(QWheelEvent* event) {
  zoomTo(scale() * std::pow(1.25, event->angleDelta().y() / 120.0), transform().inverted().map(event->position()));
}

void PlaneView::mousePressEvent(QMouseEvent* event) {
  grabbedAt_ = event->position();
}

void PlaneView::mouseMoveEvent(QMouseEvent* event) {
  if (event->buttons() != Qt::NoButton && scale_) {
    const QPointF centre = centre_ - (event->position() - std::exchange(grabbedAt_, event->position())) / *scale_;
    centre_ = {std::clamp(centre.x(), extent().left(), extent().right()),
               std::clamp(centre.y(), extent().top(), extent().bottom())};
    update();
  }
  const QPoint cell = cellAt(event->position());
  Q_EMIT pointed(image_.rect().contains(cell) ? std::optional(cell) : std::nullopt);
}

void PlaneView::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
  fit();
}

void PlaneView::leaveEvent(QEvent* /*event*/) {
  Q_EMIT pointed(std::nullopt);
}

void PlaneView::resizeEvent(QResizeEvent* /*event*/) {
  Q_EMIT zoomChanged();
}

}  // namespace rl::ui
