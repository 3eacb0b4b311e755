#include "ui/volume/slice_view.h"

#include <QPainter>
#include <QPainterPath>
#include <QWheelEvent>

#include "ui/theme/theme.h"

namespace rl::ui {
namespace {

/// These lie over the data, so they are the same in both themes.
constexpr std::array<QRgb, 3> kAxisColours{0x4f9dff, 0x35c98b, 0xff9f43};
constexpr QRgb kLatticeColour = 0x8c7fe3ff;
constexpr QRgb kUncoveredColour = 0x66ff4d4d;
constexpr QRgb kChosenColour = 0xffffe14d;

QRectF cellsBetween(std::int64_t left, std::int64_t top, std::int64_t right, std::int64_t bottom) {
  return {QPointF(static_cast<double>(left), static_cast<double>(top)),
          QPointF(static_cast<double>(right), static_cast<double>(bottom))};
}

}  // namespace

QBrush paddingBrush() {
  return {colours().faint, Qt::BDiagPattern};
}

SliceView::SliceView(int axis) : axis_(axis) {
  setObjectName(QString("slice%1").arg(axis));
  setCursor(Qt::CrossCursor);
}

void SliceView::setSlice(QImage image, std::optional<Overlay::Mask> labels, ClassColours colours) {
  overlay_.classMask = std::move(labels);
  classColours_ = std::move(colours);
  setImage(std::move(image));
}

void SliceView::setMarks(const SliceMarks& marks) {
  marks_ = marks;
  setExtent(latticeCells());
}

Voxel SliceView::voxelOf(QPoint cell) const {
  Voxel voxel = marks_.crosshair;
  voxel[rowAxisOf(axis_)] = cell.y();
  voxel[columnAxisOf(axis_)] = cell.x();
  return voxel;
}

QPointF SliceView::crosshairCell() const {
  return {static_cast<double>(marks_.crosshair[columnAxisOf(axis_)]) + 0.5,
          static_cast<double>(marks_.crosshair[rowAxisOf(axis_)]) + 0.5};
}

QRectF SliceView::latticeCells() const {
  if (!marks_.patches || marks_.patches->count() == 0) return {};
  const PatchAxis& down = marks_.patches->axis(rowAxisOf(axis_));
  const PatchAxis& across = marks_.patches->axis(columnAxisOf(axis_));
  return cellsBetween(across.startOf(0), down.startOf(0), across.end(), down.end());
}

void SliceView::paintOver(QPainter& painter) const {
  paintOverlay(painter, overlay_, transform().mapRect(QRectF(image().rect())), rect(), classColours_, {});
  if (overlay_.classMask) paintLabelEdges(painter);
  if (marks_.patches) {
    paintUncovered(painter);
    paintLattice(painter);
  }
  if (marks_.showsCrosshair) paintCrosshair(painter);
  if (marks_.patches && marks_.chosenPatch) paintChosenPatch(painter);
}

/// A tint alone is lost on bright voxels.
void SliceView::paintLabelEdges(QPainter& painter) const {
  constexpr double kLeastScale = 2;
  if (scale() < kLeastScale) return;
  const QImage& values = overlay_.classMask->values;
  const QRect visible = transform().inverted().mapRect(QRectF(rect())).toAlignedRect() & values.rect();
  const auto at = [&](int x, int y) { return values.valid(x, y) ? values.constScanLine(y)[x] : 0; };
  std::map<int, QList<QLineF>> edges;
  for (int y = visible.top(); y <= visible.bottom() + 1; ++y) {
    for (int x = visible.left(); x <= visible.right() + 1; ++x) {
      const int here = at(x, y);
      if (const int left = at(x - 1, y); left != here)
        edges[std::max(left, here)] << transform().map(QLineF(x, y, x, y + 1));
      if (const int above = at(x, y - 1); above != here)
        edges[std::max(above, here)] << transform().map(QLineF(x, y, x + 1, y));
    }
  }
  for (const auto& [label, lines] : edges) {
    const QColor colour = classColours_[overlay_.classMask->labels[label]];
    painter.setPen(QPen(QColor::fromHsv(colour.hsvHue(), 200, 235), scale() >= 5 ? 2 : 1));
    painter.drawLines(lines);
  }
}

void SliceView::paintUncovered(QPainter& painter) const {
  const PatchGrid& grid = *marks_.patches;
  const QRectF whole = transform().mapRect(QRectF(image().rect()));
  const QColor tint = QColor::fromRgba(kUncoveredColour);
  if (grid.count() == 0 || (!marks_.projected && !grid.axis(axis_).covers(marks_.crosshair[axis_])))
    return painter.fillRect(whole, tint);
  // Rows that are covered at all are all covered alike, so one line of pixels serves for each of their runs.
  QImage line(image().width(), 1, QImage::Format_ARGB32);
  for (int x = 0; x < line.width(); ++x)
    line.setPixel(x, 0, grid.axis(columnAxisOf(axis_)).covers(x) ? 0 : kUncoveredColour);
  const PatchAxis& down = grid.axis(rowAxisOf(axis_));
  for (std::int64_t top = 0, bottom = 0; top < image().height(); top = bottom) {
    while (bottom < image().height() && down.covers(bottom) == down.covers(top)) ++bottom;
    const QRectF band = transform().mapRect(cellsBetween(0, top, image().width(), bottom));
    down.covers(top) ? painter.drawImage(band, line) : painter.fillRect(band, tint);
  }
}

void SliceView::paintLattice(QPainter& painter) const {
  constexpr double kLeastSpacing = 4;
  if (latticeCells().isEmpty()) return;
  const QRectF lattice = transform().mapRect(latticeCells());
  QPainterPath padding;
  QPainterPath inside;
  padding.addRect(lattice);
  inside.addRect(transform().mapRect(QRectF(image().rect())));
  painter.fillPath(padding - inside, paddingBrush());
  painter.setPen(QColor::fromRgba(kLatticeColour));
  painter.drawRect(lattice);
  for (const bool vertical : {true, false}) {
    const PatchAxis& axis = marks_.patches->axis(vertical ? columnAxisOf(axis_) : rowAxisOf(axis_));
    const bool endsAreStarts = axis.kernel % axis.stride == 0;
    for (std::int64_t i = 0; i < axis.count && static_cast<double>(axis.stride) * scale() >= kLeastSpacing; ++i) {
      for (const std::int64_t edge : {axis.startOf(i), axis.startOf(i) + axis.kernel}) {
        if (edge != axis.startOf(i) && endsAreStarts && edge <= axis.startOf(axis.count - 1)) continue;
        const QPointF at = transform().map(QPointF(static_cast<double>(edge), static_cast<double>(edge)));
        vertical ? painter.drawLine(QPointF(at.x(), lattice.top()), QPointF(at.x(), lattice.bottom()))
                 : painter.drawLine(QPointF(lattice.left(), at.y()), QPointF(lattice.right(), at.y()));
      }
    }
  }
}

void SliceView::paintChosenPatch(QPainter& painter) const {
  const PatchGrid& grid = *marks_.patches;
  const Voxel corner = grid.cornerOf(*marks_.chosenPatch);
  const int down = rowAxisOf(axis_);
  const int across = columnAxisOf(axis_);
  const std::int64_t depth = marks_.crosshair[axis_] - corner[axis_];
  const bool cutsIt = marks_.projected || (depth >= 0 && depth < grid.axis(axis_).kernel);
  const QRectF outline = transform().mapRect(cellsBetween(
      corner[across], corner[down], corner[across] + grid.axis(across).kernel, corner[down] + grid.axis(down).kernel));
  painter.setPen(QPen(QColor(0, 0, 0, 130), 4, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(outline);
  painter.setPen(QPen(QColor(kChosenColour), 2, cutsIt ? Qt::SolidLine : Qt::DotLine, Qt::SquareCap, Qt::MiterJoin));
  painter.drawRect(outline);
}

/// Each line is the edge of another slice, and has its colour. They stop short of the voxel, so that it can be seen.
void SliceView::paintCrosshair(QPainter& painter) const {
  const QRectF whole = transform().mapRect(QRectF(image().rect()));
  const QPointF at = transform().map(crosshairCell());
  const double gap = std::max(scale() / 2, 5.0);
  painter.setPen(QColor(kAxisColours[rowAxisOf(axis_)]));
  painter.drawLine(QPointF(std::min(whole.left(), at.x() - gap), at.y()), QPointF(at.x() - gap, at.y()));
  painter.drawLine(QPointF(at.x() + gap, at.y()), QPointF(std::max(whole.right() - 1, at.x() + gap), at.y()));
  painter.setPen(QColor(kAxisColours[columnAxisOf(axis_)]));
  painter.drawLine(QPointF(at.x(), std::min(whole.top(), at.y() - gap)), QPointF(at.x(), at.y() - gap));
  painter.drawLine(QPointF(at.x(), at.y() + gap), QPointF(at.x(), std::max(whole.bottom() - 1, at.y() + gap)));
}

void SliceView::wheelEvent(QWheelEvent* event) {
  constexpr int kNotch = 120;
  if (event->modifiers().testFlag(Qt::ControlModifier)) return PlaneView::wheelEvent(event);
  wheelRest_ -= event->angleDelta().y();
  Q_EMIT stepped(wheelRest_ / kNotch);
  wheelRest_ %= kNotch;
}

void SliceView::mousePressEvent(QMouseEvent* event) {
  event->button() == Qt::LeftButton ? Q_EMIT picked(voxelOf(cellAt(event->position())))
                                    : PlaneView::mousePressEvent(event);
}

void SliceView::mouseMoveEvent(QMouseEvent* event) {
  if (!event->buttons().testFlag(Qt::LeftButton)) return PlaneView::mouseMoveEvent(event);
  Q_EMIT picked(voxelOf(cellAt(event->position())));
}

SlicePane::SlicePane(int axis) : axis_(axis), view_(new SliceView(axis)) {
  QLabel* swatch = makeLabel();
  swatch->setPixmap(swatchIcon(QColor(kAxisColours[axis])).pixmap(14, 14));
  title_->setObjectName(QString("place%1").arg(axis));
  title_->setFont(sizedFont(12));
  slider_->setFocusPolicy(Qt::NoFocus);
  slider_->setPageStep(1);
  setLayout(vbox({hbox({swatch, title_, {slider_, 1}}, 3, {2, 0, 6, 0}), {view_, 1}}, 2));
}

void SlicePane::showPlace(std::int64_t index, std::int64_t size, bool projected, bool active) {
  const QString name = std::array{tr("Depth"), tr("Height"), tr("Width")}[axis_];
  const auto place = [&](std::int64_t slice) { return tr("%1 %2 / %3").arg(name).arg(slice).arg(size - 1); };
  title_->setText(projected ? tr("%1, maximum").arg(name) : place(index));
  title_->setMinimumWidth(title_->fontMetrics().horizontalAdvance(place(size)) + 8);
  setStyleProperty(title_, "look", active ? "" : "muted");
  view_->setAccessibleName(title_->text());
  const QSignalBlocker blocker(slider_);
  slider_->setAccessibleName(name);
  slider_->setMaximum(static_cast<int>(size - 1));
  slider_->setValue(static_cast<int>(index));
}

}  // namespace rl::ui
