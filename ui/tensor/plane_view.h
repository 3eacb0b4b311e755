#pragma once

#include <QImage>

#include "ui/theme/zoom_view.h"

namespace rl::ui {

/// A plane of a tensor, a sharp square for each value. The wheel zooms at the cursor, and dragging pans.
class PlaneView : public ZoomView {
  Q_OBJECT

 public:
  PlaneView();

  void setImage(QImage image);
  const QImage& image() const { return image_; }
  /// What fit() shows, in cells, if that is more than the image.
  void setExtent(const QRectF& extent);

  QPoint cellAt(QPointF position) const;

 Q_SIGNALS:
  /// The cell under the cursor; nothing outside the image.
  void pointed(std::optional<QPoint> cell);

 protected:
  virtual void paintOver(QPainter& /*painter*/) const {}

  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* /*event*/) override { fit(); }
  void leaveEvent(QEvent* /*event*/) override { Q_EMIT pointed(std::nullopt); }

 private:
  QRectF extent() const override { return extent_.united(image_.rect()); }

  QImage image_;
  QRectF extent_;
  QPointF grabbedAt_;
};

}  // namespace rl::ui
