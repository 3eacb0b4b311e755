#pragma once

#include <memory>

#include <QAbstractScrollArea>
#include <QLineEdit>

#include "core/tensor/rows.h"
#include "core/tensor/summary.h"

namespace rl::ui {

/// The values of a tensor of any size, a line for each innermost list, tinted by how large they are. Only the cells on
/// screen are ever worded. Enter or a double click edits one.
class TensorTable : public QAbstractScrollArea {
  Q_OBJECT

 public:
  TensorTable();

  /// The current cell and the scroll position are kept as far as they can be.
  void setRows(std::shared_ptr<const TensorRows> rows, ValueWindow tinted, bool editable);
  const TensorRows* rows() const { return rows_.get(); }
  /// "[2, 0, 5] = 17" for the current cell.
  QString readout() const;

 Q_SIGNALS:
  void currentChanged();
  void valueTyped(std::int64_t element, const QString& text);

 protected:
  bool eventFilter(QObject* watched, QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* /*event*/) override { updateScrollBars(); }
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;

 private:
  static constexpr int kLineHeight = 24;

  void measure();
  void updateScrollBars();
  int visibleRows() const { return std::max(1, viewport()->height() / kLineHeight - 1); }
  int visibleColumns() const { return std::max(1, (viewport()->width() - gutter_) / cellWidth_); }
  QRect cellRect(std::int64_t row, std::int64_t column) const;
  std::optional<std::int64_t> currentElement() const;
  void moveTo(std::int64_t row, std::int64_t column);
  void paintRow(QPainter& painter, std::int64_t row) const;
  void edit();

  std::shared_ptr<const TensorRows> rows_;
  ValueWindow tinted_;
  bool editable_ = false;
  int gutter_ = 0;
  int cellWidth_ = 1;
  std::int64_t row_ = 0;
  std::int64_t column_ = 0;
  QLineEdit* editor_ = named(new QLineEdit(viewport()), "tensorValue", tr("Value"));
};

}  // namespace rl::ui
