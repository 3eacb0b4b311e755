#pragma once

#include <QAbstractScrollArea>

#include "ui/document/record_list.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

/// Cells of one size at arithmetic positions, so that ten million cost no more than ten, with the mouse and keys that
/// move among them.
class CellView : public QAbstractScrollArea {
  Q_OBJECT

 public:
  /// In the viewport's coordinates.
  QRect cellRect(ViewRow row) const;
  /// By one column, as Ctrl and the wheel do.
  virtual void zoom(int /*direction*/) {}
  /// The rows that can be seen, as first and one past the last.
  std::pair<ViewRow, ViewRow> visibleRows() const;

 Q_SIGNALS:
  void activated();
  void menuRequested(const QPoint& globalPosition);

 protected:
  using Pick = RecordList::Pick;
  /// Cells lie in lines: rows of the grid, or single cells of the filmstrip.
  struct Arrangement {
    QSize cell;  ///< with the gap
    int perLine = 1;
    int margin = 0;
    int pictureSide = 0;
  };

  explicit CellView(Qt::Orientation scrolling);

  virtual Arrangement arrangement() const = 0;
  virtual std::int64_t cellCount() const = 0;
  virtual std::optional<ViewRow> currentCell() const = 0;
  virtual bool isSelected(ViewRow row) const = 0;
  /// `row` may lie outside the cells, and then means the nearest.
  virtual void pick(ViewRow row, Pick how) = 0;
  virtual void paintRow(QPainter& painter, const QRect& rect, ViewRow row) = 0;
  /// The most urgent first. `side` is in device pixels.
  virtual void request(const std::vector<ViewRow>& rows, int side) = 0;
  virtual bool zooms() const { return false; }
  virtual QString emptyText() const { return {}; }
  virtual QColor background() const { return colours().stage; }
  virtual QString tipFor(ViewRow /*row*/) const { return {}; }

  /// To be called when arrangement() or cellCount() would give something new.
  void rearrange();
  void showCurrent();
  std::optional<ViewRow> rowAt(QPoint position) const;

  bool viewportEvent(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void contextMenuEvent(QContextMenuEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  QScrollBar* bar() const;
  int along(QSize size) const { return scrolling_ == Qt::Vertical ? size.height() : size.width(); }
  std::int64_t farthestOffset() const;
  void scrollTo(std::int64_t offset);
  void requestVisible();

  Qt::Orientation scrolling_;
  Arrangement arranged_{{1, 1}};
  std::int64_t offset_ = 0;   // in pixels, which can be more than a scroll bar's int holds
  std::int64_t barUnit_ = 1;  // pixels to a step of the bar
  int wheelRest_ = 0;
};

}  // namespace rl::ui
