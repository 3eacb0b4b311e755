#pragma once

#include "core/image/tone.h"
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
  void setLayers(const OverlayLayers& layers);
  void setTone(const Tone& tone);

  /// Where the image lies in the widget.
  QRectF imageRect() const { return transform().mapRect(extent()); }
  QPointF toFraction(QPointF position) const;
  /// A nominal size if the record has no image and states none.
  QSizeF imageSize() const;

 Q_SIGNALS:
  void layersChanged(const rl::OverlayLayers& layers);

 protected:
  /// The style's layers are the view's own.
  void paintPicture(QPainter& painter, const Overlay& overlay,
                    OverlayStyle style = {.names = OverlayStyle::Names::WhereRoom});
  QRectF overlayBounds() const { return QRectF(rect()).adjusted(4, 4, -4, -4); }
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
  Tone tone_;
  std::pair<qint64, QImage> toned_;  // by the cache key of the pixels that it was made from
};

}  // namespace rl::ui
