#include "core/image/overlay.h"

#include <span>

#include <QFontMetricsF>
#include <QPainter>

namespace rl {
namespace {

QPointF placePoint(double x, double y, const QRectF& image) {
  constexpr double kFar = 20;  // images; much farther, and coordinates overflow the rasteriser
  return {image.left() + std::clamp(x, -kFar, kFar) * image.width(),
          image.top() + std::clamp(y, -kFar, kFar) * image.height()};
}

QPointF pullInto(const QRectF& area, QPointF point) {
  return {std::max(area.left(), std::min(point.x(), area.right())),
          std::max(area.top(), std::min(point.y(), area.bottom()))};
}

class OverlayPainter {
 public:
  OverlayPainter(QPainter& painter, const QRectF& image, const QRectF& bounds, const ClassColours& colours,
                 const OverlayStyle& style)
      : painter_(painter), image_(image), bounds_(bounds), colours_(colours), style_(style) {}

  bool isHidden(const QString& label) const { return style_.layers.hiddenClasses.contains(label); }
  bool isDimmed(const QString& label) const { return style_.layers.dimmedClasses.contains(label); }
  bool isSelected(const Overlay::Object& object) const { return std::ranges::count(style_.selected, object.index) > 0; }
  bool isShown(const Overlay::Object& object) const {
    return style_.layers.boxes && object.box.isFinite() && !isHidden(object.label);
  }

  void paintMask(const Overlay::Mask& mask) {
    constexpr int kOpacity = 115;
    QList<QRgb> table(256, 0);
    for (std::size_t value = 0; value < mask.labels.size(); ++value) {
      if (mask.labels[value].isNull() || isHidden(mask.labels[value])) continue;
      const QColor colour = colours_[mask.labels[value]];
      table[static_cast<qsizetype>(value)] =
          qRgba(colour.red(), colour.green(), colour.blue(), isDimmed(mask.labels[value]) ? kOpacity / 4 : kOpacity);
    }
    QImage coloured = mask.values;
    coloured.setColorTable(table);
    painter_.drawImage(image_, coloured);
  }

  void paintBox(const Overlay::Object& object) {
    const QColor colour = colours_[object.label];
    const bool faulty = object.box.isInverted() || object.box.leavesImage();
    const QRectF rect = visibleRect(object.box);
    painter_.setOpacity(isDimmed(object.label) && !isSelected(object) ? opacity_ * kDimmed : opacity_);
    if (isSelected(object)) painter_.fillRect(rect, QColor(colour.red(), colour.green(), colour.blue(), 40));
    painter_.setBrush(Qt::NoBrush);
    const QColor shadow(0, 0, 0, 70);
    if (style_.lineWidth == 1) {  // hairlines are drawn several times quicker than one wider line
      painter_.setPen(shadow);
      painter_.drawRect(rect.adjusted(-1, -1, 1, 1));
      painter_.drawRect(rect.adjusted(1, 1, -1, -1));
    } else {
      painter_.setPen(QPen(shadow, style_.lineWidth + 1.5, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
      painter_.drawRect(rect);
    }
    painter_.setPen(QPen(colour, style_.lineWidth, faulty ? Qt::DashLine : Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    painter_.drawRect(rect);
    if (object.box.isInverted()) {
      painter_.drawLine(rect.topLeft(), rect.bottomRight());
      painter_.drawLine(rect.bottomLeft(), rect.topRight());
    }
    painter_.setOpacity(opacity_);
  }

  void paintNames(const std::vector<Overlay::Object>& objects) {
    using enum OverlayStyle::Names;
    std::vector<QRectF> boxes;
    std::vector<const Overlay::Object*> named;
    const Overlay::Object* pointed = nullptr;
    for (const Overlay::Object& object : objects) {
      if (!isShown(object) || !visibleRect(object.box).intersects(bounds_)) continue;
      const QRectF box = visibleRect(object.box);
      if (!isDimmed(object.label)) boxes.push_back(box);
      if (object.label.isEmpty()) continue;
      if (!isDimmed(object.label)) named.push_back(&object);
      const bool isUnder = style_.pointer && box.adjusted(-3, -3, 3, 3).contains(*style_.pointer);
      if (isUnder && (!pointed || object.box.area() < pointed->box.area())) pointed = &object;
    }
    if (style_.names == Pointed || (style_.names != All && wouldCrowd(named))) named.clear();
    std::ranges::stable_partition(named, [&](const Overlay::Object* object) { return isSelected(*object); });
    for (const Overlay::Object* object : named) {
      const QRectF tag = nameTagOf(*object);
      if (style_.names != All && !hasRoom(tag, visibleRect(object->box), boxes)) continue;
      if (style_.names != All) tags_.push_back(tag);
      if (!pointed || object == pointed || !tag.intersects(nameTagOf(*pointed))) paintTag(tag, object->label);
    }
    if (pointed) paintTag(nameTagOf(*pointed), pointed->label);
  }

  /// Dotted, so that the label's own line shows through where they agree.
  void paintPrediction(const Overlay::Prediction& prediction) {
    const QRectF rect = placeBox(prediction.box.as<double>(), image_);
    const double width = std::max(style_.lineWidth, 1.5);
    painter_.setBrush(Qt::NoBrush);
    for (const auto& [colour, extra] :
         {std::pair(QColor(0, 0, 0, 190), 1.6), {colours_[prediction.label].lighter(125), 0.0}}) {
      QPen pen(colour, width + extra, Qt::CustomDashLine, Qt::RoundCap);
      const double unit = width / pen.widthF();  // the pattern is measured in widths of the pen
      pen.setDashPattern({0.1 * unit, 2.5 * unit});
      painter_.setPen(pen);
      painter_.drawRect(rect);
    }
  }

  /// Dark, and below the box, where a label's is bright and above it.
  void paintScore(const Overlay::Prediction& prediction) {
    const QRectF box = placeBox(prediction.box.as<double>(), image_);
    if (!box.intersects(bounds_)) return;
    const QString score = prediction.score ? QString::number(*prediction.score, 'f', 2) : QString();
    const QString text = (prediction.label + ' ' + score).trimmed();
    QRectF tag = tagAt(box.bottomLeft() + QPointF(0, 2), text);
    tag.moveLeft(std::max(bounds_.left(), std::min(tag.left(), bounds_.right() - tag.width())));
    tag.moveBottom(std::min(bounds_.bottom(), tag.bottom()));
    if (std::ranges::any_of(tags_, [&](const QRectF& other) { return other.intersects(tag); })) return;
    tags_.push_back(tag);
    paintTag(tag, text, QColor(16, 18, 22, 225), colours_[prediction.label].lighter(125));
  }

  void paintKeypoint(const Overlay::Keypoint& point) {
    const QColor colour = colours_[point.label];
    const QPointF centre = placePoint(point.position.x(), point.position.y(), image_);
    painter_.setPen(point.occluded ? QPen(colour, 1.2) : QPen(QColor(0, 0, 0, 200), 1));
    painter_.setBrush(point.occluded ? QColor(0, 0, 0, 120) : colour);
    painter_.drawEllipse(centre, style_.lineWidth * 1.8, style_.lineWidth * 1.8);
  }

  void paintImageLabels(const std::vector<QString>& labels) {
    const QRectF area = image_.intersected(bounds_).adjusted(3, 3, -3, -3);
    double left = area.left();
    for (const QString& label : labels) {
      QRectF tag = tagAt({left, 0}, label);
      tag.moveBottom(area.bottom());
      if (tag.right() > area.right() && left > area.left()) break;
      paintTag(tag, label);
      left = tag.right() + 3;
    }
  }

 private:
  static constexpr double kDimmed = 0.3;

  QRectF nameTagOf(const Overlay::Object& object) const {
    QRectF tag = tagAt(visibleRect(object.box).topLeft() - QPointF(1, 1) * style_.lineWidth / 2, object.label);
    // Above the box where there is room, so that it hides none of a small object, and clear of a selected one's grips.
    const double lift = tag.height() + (isSelected(object) ? 3 : -1);
    if (tag.top() - lift - 1 >= bounds_.top()) tag.translate(0, -lift);
    tag.moveLeft(std::max(bounds_.left(), std::min(tag.left(), bounds_.right() - tag.width())));
    tag.moveTop(std::max(bounds_.top(), tag.top()));
    return tag;
  }

  bool wouldCrowd(std::span<const Overlay::Object* const> named) const {
    constexpr std::size_t kNeverACrowd = 2;
    const QRectF seen = image_.intersected(bounds_);
    double room = seen.width() * seen.height() * (style_.names == OverlayStyle::Names::IfSparse ? 0.14 : 0.25);
    return named.size() > kNeverACrowd && std::ranges::any_of(named, [&](const Overlay::Object* object) {
             const QRectF tag = tagAt({}, object->label);
             return (room -= tag.width() * tag.height()) < 0;
           });
  }

  bool hasRoom(const QRectF& tag, const QRectF& own, std::span<const QRectF> boxes) const {
    const auto hidesMuchOf = [&](const QRectF& box) {
      const QRectF hidden = box.intersected(tag);
      return box != own && hidden.width() * hidden.height() > 0.2 * box.width() * box.height();
    };
    return (style_.names != OverlayStyle::Names::IfSparse || tag.width() <= own.width() * 1.7 + 8) &&
           std::ranges::none_of(tags_, [&](const QRectF& other) { return other.intersects(tag); }) &&
           std::ranges::none_of(boxes, hidesMuchOf);
  }

  /// A faulty box is pulled to the edge of the bounds, so that even one far outside shows.
  QRectF visibleRect(const Box& box) const {
    QRectF rect = placeBox(box.as<double>(), image_);
    if (box.leavesImage()) {
      constexpr double kLeastShown = 8;
      const QRectF limit = bounds_.united(image_).adjusted(1, 1, -1, -1);
      rect = QRectF(pullInto(limit.adjusted(0, 0, -kLeastShown, -kLeastShown), rect.topLeft()),
                    pullInto(limit.adjusted(kLeastShown, kLeastShown, 0, 0), rect.bottomRight()));
    }
    return {rect.topLeft(), rect.size().expandedTo({1, 1})};
  }

  QRectF tagAt(QPointF topLeft, const QString& text) const {
    const double padding = style_.fontPixels * 0.35;
    const double width = QFontMetricsF(painter_.font()).horizontalAdvance(text) + 2 * padding;
    return {topLeft, QSizeF(std::min(std::ceil(width), bounds_.width()), std::round(style_.fontPixels * 1.4))};
  }

  void paintTag(const QRectF& tag, const QString& text) { paintTag(tag, text, colours_[text], inkOn(colours_[text])); }

  void paintTag(const QRectF& tag, const QString& text, QColor colour, QColor ink) {
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    painter_.drawRoundedRect(tag, 2, 2);
    painter_.setPen(ink);
    painter_.drawText(tag, Qt::AlignCenter,
                      tag.width() < bounds_.width()
                          ? text
                          : QFontMetricsF(painter_.font()).elidedText(text, Qt::ElideRight, tag.width()));
  }

  QPainter& painter_;
  QRectF image_;
  QRectF bounds_;
  const ClassColours& colours_;
  const OverlayStyle& style_;
  double opacity_ = painter_.opacity();
  std::vector<QRectF> tags_;
};

}  // namespace

QRectF placeBox(const ExactBox& box, const QRectF& image) {
  return QRectF(placePoint(box.xmin, box.ymin, image), placePoint(box.xmax, box.ymax, image)).normalized();
}

void paintOverlay(QPainter& painter, const Overlay& overlay, const QRectF& image, const QRectF& bounds,
                  const ClassColours& colours, const OverlayStyle& style) {
  painter.save();
  painter.setClipRect(bounds, Qt::IntersectClip);
  QFont font = painter.font();
  font.setPixelSize(style.fontPixels);
  font.setWeight(QFont::DemiBold);
  font.setStyleStrategy(
      QFont::PreferNoShaping);  // a screen has hundreds of tags; scripts that need shaping still get it
  painter.setFont(font);

  OverlayPainter shapes(painter, image, bounds, colours, style);
  const OverlayLayers& layers = style.layers;
  if (layers.classMask && overlay.classMask) shapes.paintMask(*overlay.classMask);
  if (layers.instanceMasks && overlay.instanceMasks) shapes.paintMask(*overlay.instanceMasks);
  // Square outlines are crisper, and several times quicker, without smoothing.
  painter.setRenderHint(QPainter::Antialiasing, false);
  for (const Overlay::Object& object : overlay.objects) {
    if (shapes.isShown(object)) shapes.paintBox(object);
  }
  painter.setRenderHint(QPainter::Antialiasing);
  const auto isStressed = [&](const QString& label) { return !shapes.isHidden(label) && !shapes.isDimmed(label); };
  for (const Overlay::Prediction& each : overlay.predictions) {
    if (layers.predictions && isStressed(each.label)) shapes.paintPrediction(each);
  }
  for (const Overlay::Keypoint& point : overlay.keypoints) {
    if (layers.keypoints && isStressed(point.label)) shapes.paintKeypoint(point);
  }
  if (layers.names) shapes.paintNames(overlay.objects);
  for (const Overlay::Prediction& each : overlay.predictions) {
    if (layers.predictions && layers.names && style.names <= OverlayStyle::Names::WhereRoom && isStressed(each.label))
      shapes.paintScore(each);
  }
  if (layers.imageLabels) shapes.paintImageLabels(overlay.imageLabels);
  painter.restore();
}

}  // namespace rl
