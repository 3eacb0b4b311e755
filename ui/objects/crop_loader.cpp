#include "ui/objects/crop_loader.h"

#include <QPainter>

namespace rl::ui {
namespace {

constexpr double kContext = 1.35;  // the square's side, over the box's longer one
constexpr double kLeastPixelsShown = 24;

quint64 cacheKey(ObjectRef object) {
  return quint64{object.record.value} << 32 | object.object;
}

Crop cutCrop(const QImage& image, QSize fullSize, const Box& box, int side) {
  if (image.isNull() || !box.isFinite()) return {};
  const QRectF place = placeBox(box.as<double>(), image.rect());
  const double span = std::max(std::max(place.width(), place.height()) * kContext,
                               kLeastPixelsShown * image.width() / fullSize.width());
  const QRectF square(place.center() - QPointF(span, span) / 2, QSizeF(span, span));
  Crop crop{QImage(side, side, QImage::Format_ARGB32_Premultiplied),
            QRectF((place.topLeft() - square.topLeft()) / span, place.size() / span)};
  crop.pixels.fill(Qt::transparent);
  const QRect part = square.toAlignedRect() & image.rect();
  const QRectF target((part.topLeft() - square.topLeft()) * side / span, QSizeF(part.size()) * side / span);
  if (part.isEmpty()) return crop;
  QPainter painter(&crop.pixels);
  painter.setRenderHint(QPainter::SmoothPixmapTransform);
  // A painter only interpolates, which aliases when shrinking by more than half.
  painter.drawImage(target, span > 2 * side ? image.copy(part).scaled(target.size().toSize().expandedTo({1, 1}),
                                                                      Qt::IgnoreAspectRatio, Qt::SmoothTransformation)
                                            : image.copy(part));
  return crop;
}

/// Each frame is decoded once, at the least size that its smallest box needs.
std::vector<Crop> cutCrops(const RecordSource& source, std::span<const CropPlace> places, int side) {
  const auto reader = source.reader();
  const Record& record = reader->read(places.front().object.record, Payloads::Check);
  const RecordContext context = source.contextOf(record);
  AnnotationReader annotations;
  const std::vector<Object>& found = annotations.read(record.example, context.layout, context.labelMaps).objects;
  std::vector<std::optional<Object>> objects(places.size());
  double smallest = 1;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (!places[i].box && places[i].object.object >= found.size()) continue;
    objects[i] = places[i].box ? Object{*places[i].box} : found[places[i].object.object];
    const Box& box = objects[i]->box;
    smallest = std::min<double>(smallest, std::max(std::abs(box.width()), std::abs(box.height())) * kContext);
  }
  const int needed = smallest > 0.02 ? qCeil(side / smallest) : 0;
  std::optional<Picture> picture;
  std::vector<Crop> crops(objects.size());
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (!objects[i]) continue;
    const Object& object = *objects[i];
    std::size_t frame = 0;
    while (frame + 1 < frameCount(record.example, context.layout) &&
           objectStepOf(record.example, context.layout, frame) != object.step)
      ++frame;
    if (!picture || picture->frame != frame) picture = loadPicture(context, {}, {needed, frame});
    crops[i] = cutCrop(picture->image.pixels, picture->image.fullSize, object.box, side);
  }
  for (Crop& crop : crops) crop.revision = source.revisionOf({record.id, record.id + 1});
  return crops;
}

}  // namespace

const Crop* CropLoader::find(const RecordSource& source, ObjectRef object) const {
  const Crop* crop = cache_.object(cacheKey(object));
  return crop && crop->revision == source.revisionOf({object.record, object.record + 1}) ? crop : nullptr;
}

void CropLoader::clear() {
  task_.drop();
  gate_.dropEarlier();
  cache_.clear();
  requested_.clear();
  requestedOf_ = nullptr;
}

void CropLoader::request(const std::shared_ptr<const RecordSource>& source, const std::vector<CropPlace>& places,
                         int side) {
  using Places = std::vector<CropPlace>;
  std::vector<Places> byRecord;
  std::vector<ObjectRef> missing;
  std::map<RecordId, std::size_t> turns;
  for (const CropPlace& place : places) {
    const Crop* known = find(*source, place.object);
    if (known && (known->pixels.isNull() || known->pixels.width() >= side)) continue;
    const auto [turn, fresh] = turns.try_emplace(place.object.record, byRecord.size());
    if (fresh) byRecord.emplace_back();
    byRecord[turn->second].push_back(place);
    missing.push_back(place.object);
  }
  std::ranges::sort(missing);
  if (missing.empty() || (task_.busy() && source == requestedOf_ && std::ranges::includes(requested_, missing))) return;
  requested_ = std::move(missing);
  requestedOf_ = source;
  const auto store = gate_.relay<Places, std::vector<Crop>>([this](const Places& cut, const std::vector<Crop>& crops) {
    for (std::size_t i = 0; i < crops.size(); ++i)
      cache_.insert(cacheKey(cut[i].object), new Crop(crops[i]), crops[i].pixels.sizeInBytes() + 200);
    Q_EMIT loaded();
  });
  task_.drop();
  task_.queue([store, byRecord = std::move(byRecord), source, side](Job& job) {
    return runInParallel(job, byRecord.size(), [&](std::size_t i) -> Result<> {
      store(byRecord[i], cutCrops(*source, byRecord[i], side));
      return {};
    });
  });
}

}  // namespace rl::ui
