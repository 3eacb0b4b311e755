#include "core/formats/common/outline.h"

#include <nlohmann/json.hpp>

#include "core/base/json.h"

namespace rl {
namespace {

/// With its corners in order, and cut to the image.
QRectF visiblePartOf(const ExactBox& box) {
  return QRectF(QPointF(box.xmin, box.ymin), QPointF(box.xmax, box.ymax)).normalized() & QRectF(0, 0, 1, 1);
}

/// In fractions.
QRectF extentOf(const CocoMask& mask, QSize size) {
  return visiblePartOf(mask.bounds().value_or(ExactBox()).dividedBy(size));
}

bool areAlike(const QRectF& a, const QRectF& b) {
  return (a.topLeft() - b.topLeft()).manhattanLength() + (a.bottomRight() - b.bottomRight()).manhattanLength() < 2e-6;
}

}  // namespace

bool ObjectOutline::isLeftBy(const ExactBox& now) const {
  return !areAlike({QPointF(box.xmin, box.ymin), QPointF(box.xmax, box.ymax)},
                   {QPointF(now.xmin, now.ymin), QPointF(now.xmax, now.ymax)});
}

QTransform ObjectOutline::moveAlongWith(const ExactBox& now) const {
  // Clipping a box, or putting its corners in order, moves nothing on the picture.
  if (areAlike(visiblePartOf(box), visiblePartOf(now))) return {};
  const double slackX = 0.5 / size.width();
  const double slackY = 0.5 / size.height();
  if (visiblePartOf(now).adjusted(-slackX, -slackY, slackX, slackY).contains(extentOf(mask, size))) return {};
  const QRectF from = QRectF(box.xmin, box.ymin, box.width(), box.height()).normalized();
  const QRectF to = QRectF(now.xmin, now.ymin, now.width(), now.height()).normalized();
  if (from.isEmpty() || to.isEmpty()) return {};
  return QTransform::fromTranslate(-from.x(), -from.y()) *
         QTransform::fromScale(to.width() / from.width(), to.height() / from.height()) *
         QTransform::fromTranslate(to.x(), to.y());
}

std::string textOf(const ObjectOutline& outline) {
  const Box box = outline.box.as<float>();
  const bool hasArea = outline.area && std::isfinite(static_cast<float>(*outline.area));
  return fmt::format(R"({{"version":1,"size":[{},{}],"box":[{},{},{},{}],{}"segmentation":{}}})", outline.size.height(),
                     outline.size.width(), box.xmin, box.ymin, box.xmax, box.ymax,
                     hasArea ? fmt::format(R"("area":{},)", static_cast<float>(*outline.area)) : "",
                     outline.mask.json());
}

std::optional<ObjectOutline> readOutline(std::string_view text) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (!json.is_object()) return std::nullopt;
  try {
    const auto size = json.at("size").get<std::array<int, 2>>();
    const auto box = json.at("box").get<std::array<double, 4>>();
    if (json.at("version") != 1 || size[0] < 1 || size[1] < 1) return std::nullopt;
    ObjectOutline outline{.size = {size[1], size[0]}, .box = {box[0], box[1], box[2], box[3]}};
    if (json.contains("area")) outline.area = json.at("area").get<double>();
    const Json& shape = json.at("segmentation");
    if (shape.is_array()) {
      for (const Json& polygon : shape) outline.mask.addPolygon(polygon.get<std::vector<double>>());
    } else if (const Json& counts = shape.at("counts"); counts.is_string()) {
      outline.mask.setRuns(counts.get<std::string>(), outline.size);
    } else {
      outline.mask.setRuns(counts.get<std::vector<double>>(), outline.size);
    }
    return outline;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace rl
