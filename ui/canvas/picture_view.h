#pragma once

#include <optional>

#include <QWidget>

#include "core/layout/picture.h"

namespace rl::ui {

/// Shows a Picture with its overlay, and zooms at the cursor. It edits nothing.
class PictureView : public QWidget {
  Q_OBJECT

 public:
  explicit PictureView(QWidget* parent = nullptr);

  /// Zoom and position are kept for a picture of the same size, so that frames and edits can be compared.
  void setPicture(Picture picture, QImage reduced = {});
  const Picture& picture() const { return picture_; }
  void setClassColours(ClassColours colours);
  void setLayers(OverlayLayers layers);

  /// Widget pixels to an image pixel.
  double scale() const;
  void fit();
  void zoomTo(double scale, std::optional<QPointF> fixedPoint = std::nullopt);
  void panBy(QPointF distance);

  /// Where the image lies in the widget.
  QRectF imageRect() const;
  QPointF toFraction(QPointF position) const;
  /// A nominal size if the record has no image and states none.
  QSizeF imageSize() const;

 Q_SIGNALS:
  void zoomChanged();
  void layersChanged(rl::OverlayLayers layers);

 protected:
  void paintPicture(QPainter& painter, const Overlay& overlay, std::optional<std::size_t> selected) const;
  const OverlayLayers& layers() const { return layers_; }

  void paintEvent(QPaintEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  double fittingScale() const;

  Picture picture_;
  QImage reduced_;
  ClassColours classColours_;
  OverlayLayers layers_;
  std::optional<double> scale_;  // fitted if not set
  QPointF centre_{0.5, 0.5};     // the fraction of the image that is in the middle of the widget
};

}  // namespace rl::ui
