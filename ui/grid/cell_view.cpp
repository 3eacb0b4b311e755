#include "ui/grid/cell_view.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace rl::ui {

CellView::CellView(Qt::Orientation scrolling) : scrolling_(scrolling) {
  setObjectName("stage");
  setFrameShape(QFrame::NoFrame);
  viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
}

QScrollBar* CellView::bar() const {
  return scrolling_ == Qt::Vertical ? verticalScrollBar() : horizontalScrollBar();
}

std::int64_t CellView::farthestOffset() const {
  const std::int64_t lines = (cellCount() + arranged_.perLine - 1) / arranged_.perLine;
  return std::max<std::int64_t>(0, lines * along(arranged_.cell) + 2LL * arranged_.margin - along(viewport()->size()));
}

void CellView::rearrange() {
  const Arrangement before = std::exchange(arranged_, arrangement());
  if (before.cell != arranged_.cell || before.perLine != arranged_.perLine) {
    offset_ = offset_ / along(before.cell) * before.perLine / arranged_.perLine * along(arranged_.cell);
  }
  barUnit_ = 1 + farthestOffset() / (1 << 30);
  const std::int64_t offset = offset_;
  bar()->setRange(0, static_cast<int>((farthestOffset() + barUnit_ - 1) / barUnit_));
  bar()->setPageStep(static_cast<int>(along(viewport()->size()) / barUnit_));
  bar()->setSingleStep(static_cast<int>(std::max<std::int64_t>(1, 40 / barUnit_)));
  scrollTo(offset);
  viewport()->update();
}

void CellView::scrollTo(std::int64_t offset) {
  offset = std::clamp<std::int64_t>(offset, 0, farthestOffset());
  const std::int64_t moved = std::exchange(offset_, offset) - offset;
  bar()->setValue(static_cast<int>(offset_ / barUnit_));
  if (std::abs(moved) >= along(viewport()->size())) return viewport()->update();
  // What stays in view is moved, not painted again.
  const auto pixels = static_cast<int>(moved);
  scrolling_ == Qt::Vertical ? viewport()->scroll(0, pixels) : viewport()->scroll(pixels, 0);
}

void CellView::scrollContentsBy(int dx, int /*dy*/) {
  if (bar()->value() != offset_ / barUnit_) scrollTo(bar()->value() * barUnit_);
  if (dx != 0 && scrolling_ == Qt::Vertical) viewport()->update();
}

void CellView::showCurrent() {
  if (!currentCell()) return;
  const std::int64_t length = along(arranged_.cell);
  const std::int64_t start = currentCell()->value / arranged_.perLine * length;
  const std::int64_t room = along(viewport()->size()) - length - 2LL * arranged_.margin;
  scrollTo(scrolling_ == Qt::Horizontal ? start - room / 2 : std::min(std::max(offset_, start - room), start));
}

QRect CellView::cellRect(ViewRow row) const {
  constexpr std::int64_t kFarOff = 1 << 24;
  const auto forward =
      static_cast<int>(std::clamp(row.value / arranged_.perLine * along(arranged_.cell) - offset_, -kFarOff, kFarOff));
  const int sideways = static_cast<int>(row.value % arranged_.perLine) * arranged_.cell.width();
  const QPoint corner =
      scrolling_ == Qt::Vertical ? QPoint(sideways - horizontalScrollBar()->value(), forward) : QPoint(forward, 0);
  return {corner + QPoint(arranged_.margin, arranged_.margin), arranged_.cell};
}

std::pair<ViewRow, ViewRow> CellView::visibleRows() const {
  const std::int64_t first = std::max<std::int64_t>(0, offset_ - arranged_.margin) / along(arranged_.cell);
  const std::int64_t end = (offset_ + along(viewport()->size())) / along(arranged_.cell) + 1;
  return {ViewRow(std::min(first * arranged_.perLine, cellCount())),
          ViewRow(std::min(end * arranged_.perLine, cellCount()))};
}

std::optional<ViewRow> CellView::rowAt(QPoint position) const {
  for (auto [row, end] = visibleRows(); row < end; ++row) {
    if (cellRect(row).contains(position)) return row;
  }
  return std::nullopt;
}

void CellView::requestVisible() {
  const auto [first, end] = visibleRows();
  std::vector<ViewRow> wanted;
  // What is on screen, then a screen ahead, then a little behind.
  for (ViewRow row = first; row.value < std::min(end.value + (end - first), cellCount()); ++row) wanted.push_back(row);
  for (ViewRow row(std::max<std::int64_t>(0, first.value - (end - first) / 2)); row < first; ++row)
    wanted.push_back(row);
  if (!wanted.empty()) request(wanted, qCeil(arranged_.pictureSide * devicePixelRatioF()));
}

bool CellView::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const auto row = rowAt(help->pos());
  QToolTip::showText(help->globalPos(), row ? plainTip(tipFor(*row)) : QString(), this);
  return true;
}

void CellView::paintEvent(QPaintEvent* event) {
  QPainter painter(viewport());
  painter.fillRect(event->rect(), background());
  for (auto [row, end] = visibleRows(); row < end; ++row) {
    const QRect rect = cellRect(row);
    if (rect.intersects(event->rect())) paintRow(painter, rect, row);
  }
  if (cellCount() == 0) {
    painter.setPen(colours().muted);
    painter.drawText(viewport()->rect(), Qt::AlignCenter, emptyText());
  }
  requestVisible();
}

void CellView::resizeEvent(QResizeEvent* /*event*/) {
  rearrange();
  if (scrolling_ == Qt::Horizontal) showCurrent();
}

void CellView::showEvent(QShowEvent* /*event*/) {
  rearrange();
  showCurrent();
}

void CellView::wheelEvent(QWheelEvent* event) {
  if (zooms() && (event->modifiers() & Qt::ControlModifier)) {
    wheelRest_ += event->angleDelta().y();
    if (std::abs(wheelRest_) >= QWheelEvent::DefaultDeltasPerStep) zoom(std::exchange(wheelRest_, 0) > 0 ? 1 : -1);
    return;
  }
  const QPoint delta = event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta();
  const bool sideways = std::abs(delta.x()) > std::abs(delta.y());
  if (scrolling_ == Qt::Vertical && sideways) return QAbstractScrollArea::wheelEvent(event);
  scrollTo(offset_ - (sideways ? delta.x() : delta.y()));
}

void CellView::mousePressEvent(QMouseEvent* event) {
  using enum RecordList::Pick;
  const auto row = rowAt(event->position().toPoint());
  if (!row) return;
  if (event->button() == Qt::RightButton) return pick(*row, isSelected(*row) ? KeepSelection : Only);
  pick(*row, event->modifiers() & Qt::ShiftModifier ? Range : event->modifiers() & Qt::ControlModifier ? Toggle : Only);
}

void CellView::mouseDoubleClickEvent(QMouseEvent* event) {
  const bool plain = event->button() == Qt::LeftButton && event->modifiers() == Qt::NoModifier;
  if (scrolling_ == Qt::Horizontal || !plain) return mousePressEvent(event);
  if (rowAt(event->position().toPoint())) Q_EMIT activated();
}

void CellView::contextMenuEvent(QContextMenuEvent* event) {
  if (currentCell()) Q_EMIT menuRequested(event->globalPos());
}

void CellView::keyPressEvent(QKeyEvent* event) {
  const auto how = event->modifiers() & Qt::ShiftModifier ? Pick::Range : Pick::Only;
  const auto step = [&](std::int64_t cells) {
    if (currentCell()) pick(*currentCell() + cells, how);
  };
  const std::int64_t line = arranged_.perLine;
  const std::int64_t page = std::max(1, along(viewport()->size()) / along(arranged_.cell)) * line;
  const bool scrollsSideways = scrolling_ == Qt::Vertical && horizontalScrollBar()->maximum() > 0;
  switch (event->key()) {
    case Qt::Key_Left: return scrollsSideways ? QAbstractScrollArea::keyPressEvent(event) : step(-1);
    case Qt::Key_Right: return scrollsSideways ? QAbstractScrollArea::keyPressEvent(event) : step(1);
    case Qt::Key_Up: return step(-line);
    case Qt::Key_Down: return step(line);
    case Qt::Key_PageUp: return step(-page);
    case Qt::Key_PageDown: return step(page);
    case Qt::Key_Home: return step(-cellCount());
    case Qt::Key_End: return step(cellCount());
    case Qt::Key_Return:
    case Qt::Key_Enter:
      if (currentCell()) Q_EMIT activated();
      return;
    default: event->ignore();
  }
}

}  // namespace rl::ui
