#pragma once

#include <QPixmap>

#include "core/vision/similar.h"
#include "ui/objects/crop_loader.h"
#include "ui/theme/zoom_view.h"

namespace rl::ui {

/// Objects or images as dots, with a picture of the one under the pointer. Dragging draws a lasso.
class MapView : public ZoomView {
  Q_OBJECT

 public:
  struct Dot : vision::MapPoint {
    QString title;  ///< of its class or split
    QColor colour;
    bool lit = true;
  };

  MapView();

  const std::vector<Dot>& dots() const { return dots_; }
  /// `source` is what they were made of.
  void setDots(std::vector<Dot> dots, std::shared_ptr<const RecordSource> source);
  QPointF positionOf(const Dot& dot) const { return transform().map(cellOf(dot)); }

 Q_SIGNALS:
  /// Nothing, after a click beside all dots.
  void lassoed(const rl::Picked& picked);
  void clicked(rl::RecordId record);
  void activated();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* /*event*/) override { hover(nullptr); }
  void changeEvent(QEvent* event) override;

 private:
  QRectF extent() const override { return {0, 0, 1000, 800}; }
  QPointF cellOf(const Dot& dot) const { return {dot.place.x() * extent().width(), dot.place.y() * extent().height()}; }
  const Dot* dotAt(QPointF position) const;
  void hover(const Dot* dot);
  void paintDots();
  void paintPreview(QPainter& painter) const;

  std::vector<Dot> dots_;
  std::shared_ptr<const RecordSource> source_;
  QPixmap painted_;  // so that a lasso or a preview need not paint a million dots again
  QTransform paintedAt_;
  QPolygonF lasso_;
  std::optional<QPointF> panningFrom_;
  const Dot* hovered_ = nullptr;
  CropLoader crops_;
};

}  // namespace rl::ui
