#pragma once

#include "ui/document/record_loader.h"
#include "ui/grid/cell_view.h"

namespace rl::ui {

/// What the grid, the filmstrip and the table share: a cell for each row of the RecordList.
class RecordView : public CellView {
  Q_OBJECT

 public:
  bool isFullyLoaded() const;

 protected:
  RecordView(const DatasetModel& data, const Analysis& analysis, RecordList& list, RecordLoader& loader,
             Qt::Orientation scrolling);

  /// `summary` is null while it loads.
  virtual void paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) = 0;

  const DatasetModel& data_;
  const Analysis& analysis_;
  RecordList& list_;

 private:
  std::int64_t cellCount() const final { return data_.isOpen() ? list_.size() : 0; }
  std::optional<ViewRow> currentCell() const final { return list_.currentRow(); }
  bool isSelected(ViewRow row) const final { return list_.selection().contains(list_.at(row)); }
  void pick(ViewRow row, Pick how) final { list_.pick(row, how); }
  void paintRow(QPainter& painter, const QRect& rect, ViewRow row) final;
  void request(const std::vector<ViewRow>& rows, int side) final;
  QString emptyText() const final;

  RecordLoader& loader_;
};

}  // namespace rl::ui
