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
  RecordView(Document& document, RecordList& list, RecordLoader& loader, Qt::Orientation scrolling);

  virtual void paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) = 0;

  Document& document() const { return document_; }
  RecordList& list() const { return list_; }

 private:
  std::int64_t cellCount() const final { return document_.isOpen() ? list_.size() : 0; }
  std::optional<ViewRow> currentCell() const final { return list_.currentRow(); }
  bool isSelected(ViewRow row) const final { return list_.selection().contains(list_.at(row)); }
  void pick(ViewRow row, Pick how) final { list_.pick(row, how); }
  void paintRow(QPainter& painter, const QRect& rect, ViewRow row) final;
  void request(const std::vector<ViewRow>& rows, int side) final;
  QString emptyText() const final;

  Document& document_;
  RecordList& list_;
  RecordLoader& loader_;
};

}  // namespace rl::ui
