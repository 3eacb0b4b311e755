#include "ui/canvas/picture_view.h"

#include <QPainter>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

PictureView::PictureView() : ZoomView(/*margin=*/18) {
  setAttribute(Qt::WA_OpaquePaintEvent);
  setMinimumSize(200, 150);
}

void PictureView::setPicture(Picture picture, QImage reduced) {
  const bool sameSize = picture.image.fullSize == picture_.image.fullSize;
  picture_ = std::move(picture);
  reduced_ = std::move(reduced);
  sameSize ? update() : fit();
}

void PictureView::setClassColours(ClassColours colours) {
  classColours_ = std::move(colours);
  update();
}

void PictureView::setTone(const Tone& tone) {
  if (std::exchange(tone_, tone) == tone) return;
  toned_ = {};
  update();
}

void PictureView::setLayers(const OverlayLayers& layers) {
  layers_ = layers;
  update();
  Q_EMIT layersChanged(layers);
}

QSizeF PictureView::imageSize() const {
  return picture_.image.fullSize.isEmpty() ? QSize(640, 480) : picture_.image.fullSize;
}

QPointF PictureView::toFraction(QPointF position) const {
  const QRectF image = imageRect();
  return {(position.x() - image.left()) / image.width(), (position.y() - image.top()) / image.height()};
}

void PictureView::paintPicture(QPainter& painter, const Overlay& overlay, OverlayStyle style) {
  painter.fillRect(rect(), colours().stage);
  const QRectF frame = imageRect();
  const QImage& full = picture_.image.pixels;
  if (!full.isNull()) {
    const QImage& stored =
        !reduced_.isNull() && frame.width() * devicePixelRatioF() <= reduced_.width() * 1.2 ? reduced_ : full;
    if (toned_.first != stored.cacheKey()) toned_ = {stored.cacheKey(), toned(stored, tone_)};
    const QImage& pixels = toned_.second;
    // Only the visible part is scaled, on whole source pixels so that they line up with the boxes.
    const double zoom = frame.width() / pixels.width();
    const QTransform toWidget(zoom, 0, 0, frame.height() / pixels.height(), frame.left(), frame.top());
    const QRect visible = toWidget.inverted().mapRect(QRectF(rect())).toAlignedRect() & pixels.rect();
    painter.setRenderHint(QPainter::SmoothPixmapTransform, zoom < 4);
    painter.drawImage(toWidget.mapRect(QRectF(visible)), pixels, visible);
  } else if (!picture_.problem.empty()) {
    painter.fillRect(frame, colours().panel);
  }
  style.layers = layers_;
  paintOverlay(painter, overlay, frame, overlayBounds(), classColours_, style);
  if (full.isNull()) {
    painter.setPen(colours().muted);
    painter.drawText(rect().adjusted(60, 20, -60, -20), Qt::AlignCenter | Qt::TextWordWrap, sentence(picture_.problem));
  }
}

void PictureView::paintHandles(QPainter& painter, const QRectF& rect) {
  constexpr double kHalf = 3.5;
  const bool roomy = rect.width() > 24 && rect.height() > 24;
  painter.setPen(QColor(0x11, 0x13, 0x17));
  painter.setBrush(Qt::white);
  for (const double x : {rect.left(), rect.center().x(), rect.right()}) {
    for (const double y : {rect.top(), rect.center().y(), rect.bottom()}) {
      const int middles = int{x == rect.center().x()} + int{y == rect.center().y()};
      if (middles == 0 || (middles == 1 && roomy))
        painter.drawRect(QRectF(x - kHalf, y - kHalf, 2 * kHalf, 2 * kHalf).toRect());
    }
  }
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paintPicture(painter, picture_.overlay);
}

}  // namespace rl::ui
