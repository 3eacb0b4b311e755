#include "ui/theme/zoom_view.h"

#include <cmath>

#include <QWheelEvent>

namespace rl::ui {

ZoomView::ZoomView(double margin) : margin_(margin) {
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
}

double ZoomView::fittingScale() const {
  const QSizeF size = extent().size().expandedTo({1, 1});
  return std::min((width() - 2 * margin_) / size.width(), (height() - 2 * margin_) / size.height());
}

void ZoomView::fit() {
  scale_.reset();
  update();
  Q_EMIT zoomChanged();
}

void ZoomView::zoomTo(double scale, std::optional<QPointF> cell) {
  const QPointF fixed = cell.value_or(centre());
  const QPointF fromMiddle = transform().map(fixed) - QRectF(rect()).center();
  scale_ = std::clamp(scale, std::min(fittingScale() / 4, 1 / devicePixelRatioF()), std::max(fittingScale() * 2, 64.0));
  centre_ = fixed - fromMiddle / *scale_;
  panBy({});
  Q_EMIT zoomChanged();
}

void ZoomView::zoomOnto(const QRectF& cells) {
  constexpr double kShare = 0.5;  // of the widget
  constexpr double kLeastCells = 24;
  const QSizeF size = cells.size().expandedTo({kLeastCells, kLeastCells});
  scale_ = std::max(fittingScale(), kShare * std::min(width() / size.width(), height() / size.height()));
  centre_ = cells.center();
  panBy({});
  Q_EMIT zoomChanged();
}

void ZoomView::panBy(QPointF distance) {
  const QPointF wanted = centre() - distance / scale();
  const QSizeF slack = extent().size() / 10;
  scale_ = scale();
  centre_ = {std::clamp(wanted.x(), extent().left() - slack.width(), extent().right() + slack.width()),
             std::clamp(wanted.y(), extent().top() - slack.height(), extent().bottom() + slack.height())};
  update();
}

QTransform ZoomView::transform() const {
  const QPointF origin = QRectF(rect()).center() - centre() * scale();
  return {scale(), 0, 0, scale(), std::round(origin.x()), std::round(origin.y())};
}

void ZoomView::wheelEvent(QWheelEvent* event) {
  zoomTo(scale() * std::pow(1.25, event->angleDelta().y() / 120.0), transform().inverted().map(event->position()));
}

}  // namespace rl::ui
