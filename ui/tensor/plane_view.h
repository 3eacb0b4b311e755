#pragma once

#include <optional>

#include <QImage>
#include <QWidget>

namespace rl::ui {

/// A plane of a tensor, a sharp square for each value. The wheel zooms at the cursor, and dragging pans.
class PlaneView : public QWidget {
  Q_OBJECT

 public:
  PlaneView();

  void setImage(QImage image);
  const QImage& image() const { return image_; }
  /// What fit() shows, in cells, if that is more than the image.
  void setExtent(const QRectF& extent);

  /// Widget pixels to a cell.
  double scale() const { return scale_.value_or(fittingScale()); }
  void fit();
  /// Keeps `cell` where it is on the screen.
  void zoomTo(double scale, QPointF cell);
  /// From cells to the widget.
  QTransform transform() const;
  QPoint cellAt(QPointF position) const;

 Q_SIGNALS:
  /// The cell under the cursor; nothing outside the image.
  void pointed(std::optional<QPoint> cell);
  void zoomChanged();

 protected:
  virtual void paintOver(QPainter& /*painter*/) const {}

  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  QRectF extent() const { return extent_.united(image_.rect()); }
  double fittingScale() const;

  QImage image_;
  QRectF extent_;
  std::optional<double> scale_;  // fitted if not set
  QPointF centre_;               // the cell in the middle of the widget, unless fitted
  QPointF grabbedAt_;
};

}  // namespace rl::ui
