#pragma once

#include <QHeaderView>
#include <QStandardItemModel>

#include "ui/grid/record_view.h"

namespace rl::ui {

/// A row for each record and a column for each feature. Columns start from the dataset's sample, and more are added as
/// rows bring keys that it missed.
class RecordTable : public RecordView {
  Q_OBJECT

 public:
  RecordTable(const DatasetModel& data, const Analysis& analysis, RecordList& list, RecordLoader& loader);

 protected:
  Arrangement arrangement() const override;
  void paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;

 private:
  void resetColumns();
  int columnFor(const QString& title);
  void fitColumnsTo(const RecordSummary& summary);
  void placeHeader();

  QStandardItemModel titles_;
  QHeaderView* header_ = new QHeaderView(Qt::Horizontal, this);
  QStringList columns_;  // after the one for record numbers
  int rowsFitted_ = 0;
};

}  // namespace rl::ui
