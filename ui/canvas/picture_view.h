#pragma once

#include "core/layout/picture.h"
#include "ui/theme/zoom_view.h"

namespace rl::ui {

/// Shows a Picture with its overlay, and zooms at the cursor. It edits nothing.
class PictureView : public ZoomView {
  Q_OBJECT

 public:
  PictureView();

  /// Zoom and position are kept for a picture of the same size, so that frames and edits can be compared.
  void setPicture(Picture picture, QImage reduced = {});
  const Picture& picture() const { return picture_; }
  void setClassColours(ClassColours colours);
  void setLayers(OverlayLayers layers);

  /// Where the image lies in the widget.
  QRectF imageRect() const { return transform().mapRect(extent()); }
  QPointF toFraction(QPointF position) const;
  /// A nominal size if the record has no image and states none.
  QSizeF imageSize() const;

 Q_SIGNALS:
  void layersChanged(rl::OverlayLayers layers);

 protected:
  void paintPicture(QPainter& painter, const Overlay& overlay, std::optional<std::size_t> selected) const;
  /// The grips by which a box is resized.
  static void paintHandles(QPainter& painter, const QRectF& rect);
  const OverlayLayers& layers() const { return layers_; }

  void paintEvent(QPaintEvent* event) override;

 private:
  QRectF extent() const override { return {{}, imageSize()}; }

  Picture picture_;
  QImage reduced_;
  ClassColours classColours_;
  OverlayLayers layers_;
};

}  // namespace rl::ui
