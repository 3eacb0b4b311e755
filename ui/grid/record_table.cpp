#include "ui/grid/record_table.h"

#include <QPainter>
#include <QScrollBar>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr int kTableRowHeight = 26;
constexpr int kHeaderHeight = 30;
constexpr int kCellPadding = 9;
constexpr int kWidestFittedColumn = 340;
constexpr int kMostColumns = 2000;
constexpr int kRowsToFit = 40;

}  // namespace

RecordTable::RecordTable(const DatasetModel& data, const Analysis& analysis, RecordList& list, RecordLoader& loader)
    : RecordView(data, analysis, list, loader, Qt::Vertical) {
  setAccessibleName(tr("Table of records"));
  setViewportMargins(0, kHeaderHeight, 0, 0);
  header_->setModel(&titles_);
  header_->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
  header_->setTextElideMode(Qt::ElideLeft);
  header_->setStretchLastSection(true);
  connect(header_, &QHeaderView::sectionResized, this, &RecordTable::placeHeader);
  connect(&data, &DatasetModel::replaced, this, &RecordTable::resetColumns);
  connect(&loader, &RecordLoader::loaded, this, [this, &loader](RecordId id) {
    if (const RecordSummary* summary = loader.find(id)) fitColumnsTo(*summary);
  });
}

void RecordTable::resetColumns() {
  titles_.clear();
  columns_.clear();
  rowsFitted_ = 0;
  titles_.setHorizontalHeaderItem(0, new QStandardItem(tr("Record")));
  header_->resizeSection(0, 104);
  if (!data_.isOpen()) return;
  for (const FeatureKey& feature : data_.dataset().sampledKeys) columnFor(columnTitle(feature.key, feature.inLists));
}

int RecordTable::columnFor(const QString& title) {
  if (const auto known = columns_.indexOf(title); known >= 0 || columns_.size() >= kMostColumns)
    return static_cast<int>(known) + 1;
  columns_ << title;
  const auto column = static_cast<int>(columns_.size());
  auto* item = new QStandardItem(title.isEmpty() ? tr("Payload") : title);
  item->setToolTip(plainTip(item->text()));
  titles_.setHorizontalHeaderItem(column, item);
  header_->resizeSection(column, std::min(header_->fontMetrics().horizontalAdvance(item->text()) + 2 * kCellPadding + 4,
                                          kWidestFittedColumn));
  return column;
}

void RecordTable::fitColumnsTo(const RecordSummary& summary) {
  const bool fits = ++rowsFitted_ <= kRowsToFit;
  if (!fits &&
      std::ranges::all_of(summary.cells.keys(), [&](const QString& title) { return columns_.contains(title); }))
    return;
  const QFontMetrics metrics(monoFont());
  for (auto cell = summary.cells.begin(); cell != summary.cells.end(); ++cell) {
    if (cell.key().isEmpty() && !columns_.isEmpty()) continue;  // among features, such a row spans the columns
    const int column = columnFor(cell.key());
    const int width = std::min(metrics.horizontalAdvance(cell.value()) + 2 * kCellPadding + 2, kWidestFittedColumn);
    if (column > 0 && width > header_->sectionSize(column)) header_->resizeSection(column, width);
  }
  placeHeader();
}

void RecordTable::placeHeader() {
  header_->setGeometry(0, 0, viewport()->width(), kHeaderHeight);
  horizontalScrollBar()->setRange(0, std::max(0, header_->length() - viewport()->width()));
  horizontalScrollBar()->setPageStep(viewport()->width());
  horizontalScrollBar()->setSingleStep(60);
  rearrange();
}

RecordView::Arrangement RecordTable::arrangement() const {
  return {{std::max(header_->length(), viewport()->width()), kTableRowHeight}};
}

void RecordTable::paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) {
  painter.fillRect(rect, list_.selection().contains(id) ? colours().selection : colours().panel);
  painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, colours().line);
  QFont font = monoFont();
  font.setStrikeOut(summary && summary->dropped);
  painter.setFont(font);
  const auto draw = [&](int column, int width, const QString& text, const QColor& ink) {
    const QRect area(header_->sectionViewportPosition(column) + kCellPadding, rect.top(), width - 2 * kCellPadding,
                     rect.height());
    paintText(painter, area, text, ink);
  };
  const QString mark = data_.history().reviewed->contains(id) ? " ✓" : "";
  draw(0, header_->sectionSize(0), number(id.value) + mark,
       summary && summary->edited ? colours().accent : colours().muted);
  if (!summary) return;
  const QColor ink = summary->damaged ? colours().error : summary->dropped ? colours().faint : colours().text;
  if (summary->cells.contains({})) return draw(1, rect.width() - header_->sectionSize(0), summary->cells[{}], ink);
  for (int column = std::max(1, header_->logicalIndexAt(0)); column <= columns_.size(); ++column) {
    if (header_->sectionViewportPosition(column) > viewport()->width()) break;
    draw(column, header_->sectionSize(column), summary->cells.value(columns_[column - 1]), ink);
  }
}

void RecordTable::resizeEvent(QResizeEvent* event) {
  RecordView::resizeEvent(event);
  placeHeader();
}

void RecordTable::scrollContentsBy(int dx, int dy) {
  header_->setOffset(horizontalScrollBar()->value());
  RecordView::scrollContentsBy(dx, dy);
}

}  // namespace rl::ui
