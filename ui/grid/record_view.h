#pragma once

#include <QAbstractScrollArea>

#include "ui/document/record_list.h"
#include "ui/document/record_loader.h"

namespace rl::ui {

/// What the grid, the filmstrip and the table share: cells of one size at arithmetic positions, so that ten million
/// records cost no more than ten, and the mouse and keys that work on the RecordList.
class RecordView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  /// In the viewport's coordinates.
  QRect cellRect(ViewRow row) const;
  /// The rows that can be seen, as first and one past the last.
  std::pair<ViewRow, ViewRow> visibleRows() const;
  bool isFullyLoaded() const;

 Q_SIGNALS:
  void activated();
  void menuRequested(const QPoint& globalPosition);

 protected:
  /// Cells lie in lines: rows of the grid, or single cells of the filmstrip.
  struct Arrangement {
    QSize cell;  ///< with the gap
    int perLine = 1;
    int margin = 0;
    int pictureSide = 0;
  };

  RecordView(Document& document, RecordList& list, RecordLoader& loader, Qt::Orientation scrolling);

  virtual Arrangement arrangement() const = 0;
  virtual void paintCell(QPainter& painter, const QRect& rect, RecordId id, const RecordSummary* summary) = 0;

  /// To be called when arrangement() would give something new.
  void rearrange();
  void showCurrent();

  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

  Document& document() const { return document_; }
  RecordList& list() const { return list_; }

 private:
  QScrollBar* bar() const;
  int along(QSize size) const { return scrolling_ == Qt::Vertical ? size.height() : size.width(); }
  std::int64_t farthestOffset() const;
  void scrollTo(std::int64_t offset);
  std::optional<ViewRow> rowAt(QPoint position) const;
  void requestVisible();
  QString emptyText() const;

  Document& document_;
  RecordList& list_;
  RecordLoader& loader_;
  Qt::Orientation scrolling_;
  Arrangement arranged_{{1, 1}};
  std::int64_t offset_ = 0;   // in pixels, which can be more than a scroll bar's int holds
  std::int64_t barUnit_ = 1;  // pixels to a step of the bar
};

}  // namespace rl::ui
