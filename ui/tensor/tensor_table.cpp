#include "ui/tensor/tensor_table.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

#include "core/tensor/element.h"
#include "core/tensor/encodings/nested.h"
#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr int kCellPadding = 8;

}  // namespace

TensorTable::TensorTable() {
  named(this, "tensorValues", tr("Values"));
  setFrameShape(QFrame::NoFrame);
  setFont(monoFont());
  editor_->setFont(monoFont());
  editor_->setStyleSheet("padding: 0 4px; border-radius: 3px");
  editor_->installEventFilter(this);
  editor_->hide();
}

void TensorTable::setRows(std::shared_ptr<const TensorRows> rows, ValueWindow tinted, bool editable) {
  if (editor_->hasFocus()) setFocus();
  rows_ = std::move(rows);
  tinted_ = tinted;
  editable_ = editable;
  measure();
  updateScrollBars();
  row_ = std::clamp<std::int64_t>(row_, 0, rows_ ? std::max<std::int64_t>(rows_->size() - 1, 0) : 0);
  column_ = std::clamp<std::int64_t>(column_, 0, rows_ ? std::max<std::int64_t>(rows_->longest() - 1, 0) : 0);
  viewport()->update();
  Q_EMIT currentChanged();
}

void TensorTable::measure() {
  constexpr std::int64_t kMeasured = 401;
  if (!rows_ || rows_->size() == 0) return;
  const Tensor& values = rows_->tensor().values;
  const auto widthOf = [&](const std::string& text) { return fontMetrics().horizontalAdvance(qs(text)); };
  int widest = widthOf(std::to_string(rows_->longest() * 10));
  for (std::int64_t i = 0, count = std::min(values.size(), kMeasured); i < count; ++i)
    widest = std::max(widest, widthOf(elementToText(values, i * values.size() / count)));
  cellWidth_ = std::min(widest, 320) + 2 * kCellPadding + 2;
  auto longestPath = rows_->at(rows_->size() - 1).path;
  if (rows_->tensor().isRagged()) longestPath.resize(std::max(longestPath.size(), rows_->tensor().shape().size() - 1));
  gutter_ = widthOf(formatList(longestPath) + (rows_->tensor().isRagged() ? "00" : "")) + 2 * kCellPadding + 4;
}

void TensorTable::updateScrollBars() {
  const auto fitBar = [](QScrollBar* bar, std::int64_t count, int visible) {
    bar->setRange(0, static_cast<int>(std::max<std::int64_t>(0, count - visible)));
    bar->setPageStep(visible);
  };
  fitBar(verticalScrollBar(), rows_ ? rows_->size() : 0, visibleRows());
  fitBar(horizontalScrollBar(), rows_ ? rows_->longest() : 0, visibleColumns());
}

QRect TensorTable::cellRect(std::int64_t row, std::int64_t column) const {
  return {gutter_ + static_cast<int>(column - horizontalScrollBar()->value()) * cellWidth_,
          static_cast<int>(row - verticalScrollBar()->value() + 1) * kLineHeight, cellWidth_, kLineHeight};
}

std::optional<std::int64_t> TensorTable::currentElement() const {
  if (!rows_ || row_ >= rows_->size()) return std::nullopt;
  const TensorRows::Row line = rows_->at(row_);
  return column_ < line.count ? std::optional(line.first + column_) : std::nullopt;
}

QString TensorTable::readout() const {
  const auto element = currentElement();
  return element ? qs(rows_->indicesOf(row_, column_) + " = " + elementToText(rows_->tensor().values, *element)) : "";
}

void TensorTable::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.fillRect(viewport()->rect(), colours().field);
  if (!rows_) return;
  painter.setPen(colours().muted);
  if (rows_->size() == 0) return painter.drawText(viewport()->rect(), Qt::AlignCenter, tr("No values"));
  painter.fillRect(0, 0, viewport()->width(), kLineHeight, colours().bar);
  painter.fillRect(0, 0, gutter_, viewport()->height(), colours().bar);
  painter.fillRect(0, kLineHeight - 1, viewport()->width(), 1, colours().line);
  painter.fillRect(gutter_ - 1, 0, 1, viewport()->height(), colours().line);
  const std::int64_t top = verticalScrollBar()->value();
  const std::int64_t left = horizontalScrollBar()->value();
  const Qt::Alignment side = rows_->tensor().values.dtype() == DType::String ? Qt::AlignLeft : Qt::AlignRight;
  for (std::int64_t column = left; column < std::min(rows_->longest(), left + visibleColumns() + 1); ++column) {
    painter.setPen(column == column_ ? colours().text : colours().muted);
    painter.drawText(cellRect(top - 1, column).adjusted(kCellPadding, 0, -kCellPadding, 0), side | Qt::AlignVCenter,
                     QString::number(column));
  }
  for (std::int64_t row = top; row < std::min(rows_->size(), top + visibleRows() + 1); ++row) paintRow(painter, row);
}

void TensorTable::paintRow(QPainter& painter, std::int64_t row) const {
  const Tensor& values = rows_->tensor().values;
  const bool isText = values.dtype() == DType::String;
  const TensorRows::Row line = rows_->at(row);
  const std::int64_t left = horizontalScrollBar()->value();
  const int y = cellRect(row, left).top();
  if (line.startsGroup) painter.fillRect(0, y - 1, viewport()->width(), 1, colours().border);
  painter.setPen(row == row_ ? colours().text : colours().muted);
  painter.drawText(QRect(kCellPadding, y, gutter_ - kCellPadding - 2, kLineHeight), Qt::AlignVCenter,
                   qs(formatList(line.path)));
  if (line.count == 0) {
    painter.setPen(colours().faint);
    painter.drawText(QRect(gutter_ + kCellPadding, y, 200, kLineHeight), Qt::AlignVCenter, tr("empty"));
  }
  for (std::int64_t column = left; column < std::min(line.count, left + visibleColumns() + 1); ++column) {
    const QRect cell = cellRect(row, column).adjusted(0, 0, -1, -1);
    const double number = isText ? 0 : values.number(line.first + column);
    const double share = isText ? 0 : (number - tinted_.low) / tinted_.width();
    QColor tint = colours().accent;
    tint.setAlphaF(static_cast<float>(0.05 + 0.4 * (share > 0 ? std::min(share, 1.0) : 0)));
    painter.fillRect(cell, std::isfinite(number) ? tint : colours().errorWash);
    const QRect text = cell.adjusted(kCellPadding - 5, 0, 1 - kCellPadding, 0);
    painter.setPen(std::isfinite(number) ? colours().text : colours().error);
    painter.drawText(
        isText ? text.translated(5, 0) : text, (isText ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter,
        fontMetrics().elidedText(qs(elementToText(values, line.first + column)), Qt::ElideRight, text.width()));
    if (row != row_ || column != column_) continue;
    painter.setPen(
        QPen(hasFocus() ? colours().accent : colours().faint, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.drawRect(cell.adjusted(1, 1, -1, -1));
  }
}

void TensorTable::moveTo(std::int64_t row, std::int64_t column) {
  if (!rows_ || rows_->size() == 0) return;
  row_ = std::clamp<std::int64_t>(row, 0, rows_->size() - 1);
  column_ = std::clamp<std::int64_t>(column, 0, std::max<std::int64_t>(rows_->at(row_).count - 1, 0));
  const auto reveal = [](QScrollBar* bar, std::int64_t place, int visible) {
    bar->setValue(static_cast<int>(std::clamp<std::int64_t>(bar->value(), place - visible + 1, place)));
  };
  reveal(verticalScrollBar(), row_, visibleRows());
  reveal(horizontalScrollBar(), column_, visibleColumns());
  viewport()->update();
  Q_EMIT currentChanged();
}

void TensorTable::edit() {
  constexpr std::size_t kLongestEdited = 4000;
  const auto element = currentElement();
  if (!editable_ || !element) return;
  const Tensor& values = rows_->tensor().values;
  const std::string text = formatElement(values.dtype(), values.element(*element));
  if (printable(text, kLongestEdited) != text) return;  // it would not come back as it is
  moveTo(row_, column_);
  const QRect cell = cellRect(row_, column_);
  editor_->setGeometry(QRect(cell.topLeft(), cell.size().expandedTo({110, 0})));
  editor_->setText(qs(text));
  editor_->selectAll();
  editor_->show();
  editor_->setFocus();
}

bool TensorTable::eventFilter(QObject* watched, QEvent* event) {
  if (watched != editor_) return QAbstractScrollArea::eventFilter(watched, event);
  if (event->type() == QEvent::FocusOut && static_cast<QFocusEvent*>(event)->reason() != Qt::PopupFocusReason)
    editor_->hide();
  const int key = keyOf(*event);
  if (key != Qt::Key_Escape && !isEnter(key)) return false;
  event->accept();
  if (event->type() == QEvent::ShortcutOverride) return true;
  setFocus();
  if (const auto element = currentElement(); element && key != Qt::Key_Escape && editor_->isModified())
    Q_EMIT valueTyped(*element, editor_->text());
  return true;
}

void TensorTable::keyPressEvent(QKeyEvent* event) {
  constexpr std::int64_t kFar = std::int64_t{1} << 40;
  const bool control = event->modifiers().testFlag(Qt::ControlModifier);
  if (const auto element = currentElement(); element && event->matches(QKeySequence::Copy)) {
    const Tensor& values = rows_->tensor().values;
    return QGuiApplication::clipboard()->setText(qs(formatElement(values.dtype(), values.element(*element))));
  }
  if (isEnter(event->key())) return edit();
  if (event->key() == Qt::Key_Home) return moveTo(control ? 0 : row_, 0);
  if (event->key() == Qt::Key_End) return moveTo(control ? kFar : row_, kFar);
  const QPoint by = arrowOf(event->key()) + QPoint(0, pageStepOf(event->key()) * visibleRows());
  by.isNull() ? event->ignore() : moveTo(row_ + by.y(), column_ + by.x());
}

void TensorTable::mousePressEvent(QMouseEvent* event) {
  const QPoint at = event->position().toPoint();
  if (at.y() < kLineHeight) return;
  moveTo(std::int64_t{verticalScrollBar()->value()} + at.y() / kLineHeight - 1,
         std::int64_t{horizontalScrollBar()->value()} + std::max(0, at.x() - gutter_) / cellWidth_);
}

void TensorTable::mouseDoubleClickEvent(QMouseEvent* event) {
  if (cellRect(row_, column_).contains(event->position().toPoint())) edit();
}

void TensorTable::scrollContentsBy(int /*dx*/, int /*dy*/) {
  if (editor_->hasFocus()) setFocus();
  viewport()->update();
}

}  // namespace rl::ui
