#include "ui/vision/map_view.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/objects/crop_grid.h"
#include "ui/predictions/lookalike_strip.h"
#include "ui/theme/widgets.h"

namespace rl::ui {
namespace {

constexpr int kPreviewSide = 128;

}  // namespace

MapView::MapView() : ZoomView(24) {
  named(this, "map", tr("Map of what looks alike"));
  setMouseTracking(true);
  setFocusPolicy(Qt::StrongFocus);
  setCursor(Qt::CrossCursor);
  connect(&crops_, &CropLoader::loaded, this, [this] { update(); });
}

void MapView::setDots(std::vector<Dot> dots, std::shared_ptr<const RecordSource> source) {
  if (!source || !source_ || !source->sameOrigin(*source_)) crops_.clear();
  dots_ = std::move(dots);
  source_ = std::move(source);
  hovered_ = nullptr;
  painted_ = {};
  update();
}

void MapView::changeEvent(QEvent* event) {
  painted_ = {};
  ZoomView::changeEvent(event);
}

void MapView::paintDots() {
  painted_ = QPixmap(size() * devicePixelRatioF());
  painted_.setDevicePixelRatio(devicePixelRatioF());
  painted_.fill(colours().stage);
  paintedAt_ = transform();
  // The commonest colours go first, so that a few strangers in a crowd stay visible.
  std::map<std::pair<bool, QRgb>, QPolygonF> byColour;
  for (const Dot& dot : dots_)
    byColour[{dot.lit, (dot.lit ? dot.colour : colours().border).rgb()}] << paintedAt_.map(cellOf(dot));
  std::vector<std::pair<std::pair<bool, QRgb>, QPolygonF>> layers(byColour.begin(), byColour.end());
  std::ranges::stable_sort(layers, {},
                           [](const auto& layer) { return std::pair(layer.first.first, -layer.second.size()); });
  QPainter painter(&painted_);
  const bool areMany = dots_.size() > 30'000;
  painter.setRenderHint(QPainter::Antialiasing, !areMany);
  for (const auto& [look, points] : layers) {
    painter.setPen(QPen(QColor(look.second),
                        areMany               ? 1
                        : dots_.size() > 1500 ? 4.5
                                              : 7,
                        Qt::SolidLine, areMany ? Qt::SquareCap : Qt::RoundCap));
    painter.drawPoints(points);
  }
}

void MapView::paintPreview(QPainter& painter) const {
  const QPoint position = positionOf(*hovered_).toPoint();
  painter.setPen(QPen(colours().text, 1.5));
  painter.setBrush(hovered_->colour);
  painter.drawEllipse(QPointF(position), 5, 5);
  QRect card(position + QPoint(14, 14), QSize(kPreviewSide + 8, kPreviewSide + 28));
  if (card.right() >= width()) card.moveRight(position.x() - 14);
  if (card.bottom() >= height()) card.moveBottom(position.y() - 14);
  paintCard(painter, card, false, true);
  const QRect square(card.topLeft() + QPoint(4, 4), QSize(kPreviewSide, kPreviewSide));
  paintCrop(painter, square, crops_.find(*source_, cropPlaceOf(*hovered_).object), hovered_->colour);
  painter.setFont(sizedFont(11));
  paintText(painter, QRect(square.left() + 2, square.bottom() + 3, kPreviewSide - 4, 18), hovered_->title,
            colours().text);
}

void MapView::paintEvent(QPaintEvent* /*event*/) {
  if (painted_.size() != size() * devicePixelRatioF() || paintedAt_ != transform()) paintDots();
  QPainter painter(this);
  painter.drawPixmap(0, 0, painted_);
  painter.setRenderHint(QPainter::Antialiasing);
  QColor wash = colours().accent;
  wash.setAlpha(40);
  painter.setPen(QPen(colours().accent, 1.5));
  painter.setBrush(wash);
  if (lasso_.size() > 1) painter.drawPolygon(lasso_, Qt::WindingFill);
  if (hovered_) paintPreview(painter);
}

const MapView::Dot* MapView::dotAt(QPointF position) const {
  const QPointF cell = transform().inverted().map(position);
  const Dot* nearest = nullptr;
  double least = 10 / scale();
  for (const Dot& dot : dots_) {
    const double distance = (cellOf(dot) - cell).manhattanLength();
    if (distance < least) std::tie(nearest, least) = std::pair(&dot, distance);
  }
  return nearest;
}

void MapView::hover(const Dot* dot) {
  if (std::exchange(hovered_, dot) == dot) return;
  if (dot) crops_.request(source_, {cropPlaceOf(*dot)}, qCeil(kPreviewSide * devicePixelRatioF()));
  update();
}

void MapView::mousePressEvent(QMouseEvent* event) {
  event->button() == Qt::LeftButton ? void(lasso_ = {event->position()}) : void(panningFrom_ = event->position());
}

void MapView::mouseMoveEvent(QMouseEvent* event) {
  const QPointF position = event->position();
  hover(panningFrom_ || !lasso_.isEmpty() ? nullptr : dotAt(position));
  if (panningFrom_) return panBy(position - std::exchange(*panningFrom_, position));
  if (lasso_.isEmpty()) return;
  lasso_ << position;
  update();
}

void MapView::mouseReleaseEvent(QMouseEvent* event) {
  panningFrom_.reset();
  const QPolygonF lasso = transform().inverted().map(std::exchange(lasso_, {}));
  if (lasso.isEmpty()) return;
  update();
  const QRectF bounds = lasso.boundingRect();
  const bool isClick = (bounds.width() + bounds.height()) * scale() < 8;
  if (const Dot* dot = isClick ? dotAt(event->position()) : nullptr) return Q_EMIT clicked(dot->part.record);
  Picked picked;
  for (const Dot& dot : dots_) {
    if (bounds.contains(cellOf(dot)) && lasso.containsPoint(cellOf(dot), Qt::WindingFill))
      picked.items.push_back(dot.part);
  }
  Q_EMIT lassoed(picked);
}

void MapView::mouseDoubleClickEvent(QMouseEvent* event) {
  if (dotAt(event->position())) Q_EMIT activated();
}

}  // namespace rl::ui
