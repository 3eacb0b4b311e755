#include "ui/canvas/box_drag.h"

namespace rl::ui {
namespace {

double snapped(double fraction, double pixels) {
  return std::round(std::clamp(fraction, 0.0, 1.0) * pixels) / pixels;
}

ExactBox normalized(const ExactBox& box) {
  return {std::min(box.xmin, box.xmax), std::min(box.ymin, box.ymax), std::max(box.xmin, box.xmax),
          std::max(box.ymin, box.ymax)};
}

}  // namespace

BoxDrag::BoxDrag(const ExactBox& box, Qt::Edges edges, QPointF grip, QSizeF pixels)
    : start_(box), box_(box), edges_(edges), grip_(grip), pixels_(pixels) {}

BoxDrag BoxDrag::draw(QPointF start, QSizeF pixels) {
  const double x = snapped(start.x(), pixels.width());
  const double y = snapped(start.y(), pixels.height());
  return {{x, y, x, y}, Qt::RightEdge | Qt::BottomEdge, start, pixels};
}

void BoxDrag::dragTo(QPointF point) {
  if (!edges_) {
    box_ = shifted(start_, point - grip_, pixels_);
    return;
  }
  box_ = normalized(start_);
  if (edges_ & Qt::LeftEdge) box_.xmin = snapped(point.x(), pixels_.width());
  if (edges_ & Qt::RightEdge) box_.xmax = snapped(point.x(), pixels_.width());
  if (edges_ & Qt::TopEdge) box_.ymin = snapped(point.y(), pixels_.height());
  if (edges_ & Qt::BottomEdge) box_.ymax = snapped(point.y(), pixels_.height());
  box_ = normalized(box_);
}

ExactBox shifted(const ExactBox& box, QPointF by, QSizeF pixels) {
  const ExactBox bounds = normalized(box);
  const auto limited = [](double shift, double low, double high, double size) {
    return std::clamp(std::round(shift * size) / size, std::min(-low, 0.0), std::max(1 - high, 0.0));
  };
  const double x = limited(by.x(), bounds.xmin, bounds.xmax, pixels.width());
  const double y = limited(by.y(), bounds.ymin, bounds.ymax, pixels.height());
  return {box.xmin + x, box.ymin + y, box.xmax + x, box.ymax + y};
}

Qt::Edges edgesAt(const QRectF& rect, QPointF point) {
  constexpr double kReach = 6;
  if (!rect.adjusted(-kReach, -kReach, kReach, kReach).contains(point)) return {};
  // A small box keeps its middle for moving.
  const double inX = std::min(kReach, rect.width() / 4);
  const double inY = std::min(kReach, rect.height() / 4);
  Qt::Edges edges;
  edges.setFlag(Qt::LeftEdge, point.x() < rect.left() + inX).setFlag(Qt::RightEdge, point.x() > rect.right() - inX);
  edges.setFlag(Qt::TopEdge, point.y() < rect.top() + inY).setFlag(Qt::BottomEdge, point.y() > rect.bottom() - inY);
  return edges;
}

Qt::CursorShape cursorFor(Qt::Edges edges) {
  const bool horizontal = edges & (Qt::LeftEdge | Qt::RightEdge);
  const bool vertical = edges & (Qt::TopEdge | Qt::BottomEdge);
  if (horizontal && vertical)
    return edges.testFlag(Qt::LeftEdge) == edges.testFlag(Qt::TopEdge) ? Qt::SizeFDiagCursor : Qt::SizeBDiagCursor;
  return horizontal ? Qt::SizeHorCursor : Qt::SizeVerCursor;
}

}  // namespace rl::ui
