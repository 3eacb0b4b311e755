#include "ui/grid/record_view.h"

namespace rl::ui {

RecordView::RecordView(const DatasetModel& data, const Analysis& analysis, RecordList& list, RecordLoader& loader,
                       Qt::Orientation scrolling)
    : CellView(scrolling), data_(data), analysis_(analysis), list_(list), loader_(loader) {
  const auto repaint = [this] { viewport()->update(); };
  connect(&list, &RecordList::rowsChanged, this, &RecordView::rearrange);
  connect(&list, &RecordList::currentChanged, this, &RecordView::showCurrent);
  connect(&list, &RecordList::selectionChanged, this, repaint);
  connect(&list, &RecordList::filterChanged, this, repaint);
  connect(&data, &DatasetModel::sourceChanged, this, repaint);
  connect(&analysis, &Analysis::catalogChanged, this, repaint);
  connect(&analysis, &Analysis::findingsChanged, this, repaint);
  connect(&loader, &RecordLoader::loaded, this, [this](RecordId id) {
    for (auto [row, end] = visibleRows(); isVisible() && row < end; ++row) {
      if (list_.at(row) == id) viewport()->update(cellRect(row));
    }
  });
}

bool RecordView::isFullyLoaded() const {
  auto [row, end] = visibleRows();
  const bool any = row < end;
  while (row < end && loader_.find(list_.at(row))) ++row;
  return any && row == end;
}

void RecordView::paintRow(QPainter& painter, const QRect& rect, ViewRow row) {
  paintCell(painter, rect, list_.at(row), loader_.find(list_.at(row)));
}

void RecordView::request(const std::vector<ViewRow>& rows, int side) {
  std::vector<RecordId> records;
  for (const ViewRow row : rows) records.push_back(list_.at(row));
  loader_.request(records, side);
}

QString RecordView::emptyText() const {
  if (!data_.isComplete() || list_.isUpdating()) return {};
  return list_.filter().empty() ? tr("This dataset has no records.") : tr("No records match this filter.");
}

}  // namespace rl::ui
