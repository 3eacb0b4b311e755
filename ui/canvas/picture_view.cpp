#include "ui/canvas/picture_view.h"

#include <QPainter>
#include <QWheelEvent>

#include "ui/theme/theme.h"
#include "ui/theme/widgets.h"

namespace rl::ui {

PictureView::PictureView(QWidget* parent) : QWidget(parent) {
  setAttribute(Qt::WA_OpaquePaintEvent);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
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

void PictureView::setLayers(OverlayLayers layers) {
  layers_ = layers;
  update();
  Q_EMIT layersChanged(layers);
}

QSizeF PictureView::imageSize() const {
  return picture_.image.fullSize.isEmpty() ? QSize(640, 480) : picture_.image.fullSize;
}

double PictureView::fittingScale() const {
  constexpr double kMargin = 18;
  return std::min((width() - 2 * kMargin) / imageSize().width(), (height() - 2 * kMargin) / imageSize().height());
}

double PictureView::scale() const {
  return scale_.value_or(fittingScale());
}

QRectF PictureView::imageRect() const {
  const QSizeF size = imageSize() * scale();
  return {QPointF(std::round(width() / 2.0 - centre_.x() * size.width()),
                  std::round(height() / 2.0 - centre_.y() * size.height())),
          size};
}

QPointF PictureView::toFraction(QPointF position) const {
  const QRectF image = imageRect();
  return {(position.x() - image.left()) / image.width(), (position.y() - image.top()) / image.height()};
}

void PictureView::fit() {
  scale_.reset();
  centre_ = {0.5, 0.5};
  update();
  Q_EMIT zoomChanged();
}

void PictureView::zoomTo(double scale, std::optional<QPointF> fixedPoint) {
  const QPointF position = fixedPoint.value_or(QRectF(rect()).center());
  const QPointF under = toFraction(position);
  scale_ = std::clamp(scale, std::min(fittingScale() / 4, 1 / devicePixelRatioF()), std::max(fittingScale() * 2, 64.0));
  const QPointF fromMiddle = (position - QRectF(rect()).center()) / *scale_;
  centre_ = under - QPointF(fromMiddle.x() / imageSize().width(), fromMiddle.y() / imageSize().height());
  panBy({});
  Q_EMIT zoomChanged();
}

void PictureView::panBy(QPointF distance) {
  scale_ = scale();
  const QSizeF size = imageRect().size();
  centre_ = {std::clamp(centre_.x() - distance.x() / size.width(), -0.1, 1.1),
             std::clamp(centre_.y() - distance.y() / size.height(), -0.1, 1.1)};
  update();
}

void PictureView::paintPicture(QPainter& painter, const Overlay& overlay, std::optional<std::size_t> selected) const {
  painter.fillRect(rect(), colours().stage);
  const QRectF frame = imageRect();
  const QImage& full = picture_.image.pixels;
  if (!full.isNull()) {
    const QImage& pixels =
        !reduced_.isNull() && frame.width() * devicePixelRatioF() <= reduced_.width() * 1.2 ? reduced_ : full;
    // Only the visible part is scaled, on whole source pixels so that they line up with the boxes.
    const double zoom = frame.width() / pixels.width();
    const QTransform toWidget(zoom, 0, 0, frame.height() / pixels.height(), frame.left(), frame.top());
    const QRect visible = toWidget.inverted().mapRect(QRectF(rect())).toAlignedRect() & pixels.rect();
    painter.setRenderHint(QPainter::SmoothPixmapTransform, zoom < 4);
    painter.drawImage(toWidget.mapRect(QRectF(visible)), pixels, visible);
  } else if (!picture_.problem.empty()) {
    painter.fillRect(frame, colours().panel);
  }
  paintOverlay(painter, overlay, frame, QRectF(rect()).adjusted(4, 4, -4, -4), classColours_,
               {layers_, 2, 12, false, selected});
  if (full.isNull()) {
    painter.setPen(colours().muted);
    painter.drawText(rect().adjusted(60, 20, -60, -20), Qt::AlignCenter | Qt::TextWordWrap, sentence(picture_.problem));
  }
}

void PictureView::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  paintPicture(painter, picture_.overlay, std::nullopt);
}

void PictureView::wheelEvent(QWheelEvent* event) {
  zoomTo(scale() * std::pow(1.25, event->angleDelta().y() / 120.0), event->position());
}

void PictureView::resizeEvent(QResizeEvent* /*event*/) {
  Q_EMIT zoomChanged();
}

}  // namespace rl::ui
