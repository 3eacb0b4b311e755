#pragma once

#include <optional>

#include <QTransform>
#include <QWidget>

namespace rl::ui {

/// Shows something that is measured in cells (pixels, or a tensor's values): fitted, or zoomed at the cursor.
class ZoomView : public QWidget {
  Q_OBJECT

 public:
  /// Widget pixels to a cell.
  double scale() const { return scale_.value_or(fittingScale()); }
  void fit();
  /// Keeps `cell`, or else the middle of the widget, where it is on the screen.
  void zoomTo(double scale, std::optional<QPointF> cell = std::nullopt);
  /// Puts these cells in the middle, with some of what lies around them.
  void zoomOnto(const QRectF& cells);
  void panBy(QPointF distance);
  /// From cells to the widget.
  QTransform transform() const;

 Q_SIGNALS:
  void zoomChanged();

 protected:
  explicit ZoomView(double margin);

  /// What fit() shows.
  virtual QRectF extent() const = 0;
  bool isFitted() const { return !scale_; }
  void wheelEvent(QWheelEvent* event) override;
  void resizeEvent(QResizeEvent* /*event*/) override { Q_EMIT zoomChanged(); }

 private:
  double fittingScale() const;
  QPointF centre() const { return scale_ ? centre_ : extent().center(); }

  double margin_;
  std::optional<double> scale_;
  QPointF centre_;  // the cell in the middle of the widget, unless fitted
};

}  // namespace rl::ui
