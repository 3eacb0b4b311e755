#include "core/predictions/labelled_images.h"

#include <cmath>

#include "core/dataset/parts/shared_pass.h"
#include "core/image/codec.h"
#include "core/layout/annotations.h"
#include "core/layout/companion_keys.h"
#include "core/layout/object_keys.h"
#include "core/storage/storage.h"

namespace rl {
namespace {

/// The shortest decimal within `doubt` of `pixels`, if it has at most three places.
double shortestNear(double pixels, double doubt) {
  for (const double scale : {1, 10, 100, 1000}) {
    const double rounded = std::round(pixels * scale) / scale;
    if (std::abs(rounded - pixels) <= doubt) return rounded;
  }
  return pixels;
}

/// Labels are drawn at round numbers of pixels, which a 32-bit fraction blurs. Overlaps of exactly 0.5 or 0.75 are
/// common among such boxes, and would be lost or won by that blur.
PixelBox asDrawn(const Box& stored, QSizeF size) {
  const PixelBox blurred = PixelBox::of(stored.as<double>(), size);
  const auto restore = [](double start, double length) {
    constexpr double kBlur = std::numeric_limits<float>::epsilon();
    const double first = shortestNear(start, std::abs(start) * kBlur);
    const double last = shortestNear(start + length, std::abs(start + length) * kBlur);
    return std::pair(first, shortestNear(last - first, 1e-9));
  };
  const auto [x, width] = restore(blurred.x, blurred.width);
  const auto [y, height] = restore(blurred.y, blurred.height);
  return {x, y, width, height};
}

QSizeF pixelSizeOf(const RecordContext& record) {
  const FrameFeatures features{record.example};
  const QSizeF size = imageSizeOf(features, record.layout);
  const FeatureView* path = size.isEmpty() ? features.find(record.layout[Role::ImagePath]) : nullptr;
  if (!path) return size;
  return record.imageFolder.find(path->firstBytes().value_or(""))
      .and_then(readWhole)
      .and_then([](const WholeFilePtr& file) { return probeImage(file->bytes()); })
      .value_or(QSize());
}

class ChunkLabeller {
 public:
  ChunkLabeller(const RecordSource& source, const Layout& layout) : source_(source), keys_(layout) {}

  void add(const Record& record) {
    const RecordContext context = source_.contextOf(record);
    const Annotations& found = annotations_.read(record.example, context.layout, context.labelMaps);
    LabelledImage image{.record = record.id,
                        .shard = record.place.shard,
                        .sourceId = sourceIdOf(record.example, context.layout),
                        .filename = std::string(found.filename),
                        .size = found.size.isEmpty() ? pixelSizeOf(context) : found.size};
    if (found.labels.size() == 1) image.ownLabel = titleOf(found.labels.front(), context.labelMaps.image);
    const double orientation = FrameFeatures{record.example}.number(kSourceOrientationKey);
    if (orientation >= 2 && orientation <= 8) image.orientation = static_cast<int>(orientation);

    const auto readList = [&](const std::string& key, double usual, std::vector<double>& values) {
      const FeatureView* list = FrameFeatures{record.example}.find(key);
      values.clear();
      if (list) list->readNumbers(values);
      if (values.size() != found.objects.size()) values.assign(found.objects.size(), usual);
    };
    readList(context.layout[Role::ObjectArea], -1, areas_);
    readList(keys_.crowd, 0, crowds_);
    for (std::size_t i = 0; i < found.objects.size(); ++i) {
      const Object& object = found.objects[i];
      const PixelBox box = asDrawn(object.box, image.unit());
      const double measured = image.size.isEmpty() ? std::nan("") : std::abs(box.area());
      image.labels.push_back({.stored = object.box,
                              .box = box,
                              .area = isAreaInPixels(areas_[i], object.box.as<double>()) ? areas_[i] : measured,
                              .classIndex = classOf(object.label, context.labelMaps.objects),
                              .crowd = crowds_[i] != 0});
    }
    chunk.images.push_back(std::move(image));
  }

  LabelledChunk chunk;

 private:
  static std::string titleOf(const ClassRef& label, const LabelMap* map) {
    const LabelClass* known = map ? map->findName(label.name) : nullptr;
    return known ? known->title() : classTitle(label.id, label.name);
  }

  std::uint32_t classOf(const ClassRef& label, const LabelMap* map) {
    const auto [entry, fresh] = indices_.try_emplace(titleOf(label, map), chunk.classes.size());
    if (fresh) chunk.classes.push_back(entry->first);
    if (label.id) ++chunk.usesOfIds[{*label.id, entry->second}];
    return entry->second;
  }

  const RecordSource& source_;
  ObjectKeys keys_;
  AnnotationReader annotations_;
  std::unordered_map<std::string, std::uint32_t> indices_;
  std::vector<double> areas_;
  std::vector<double> crowds_;
};

}  // namespace

std::string sourceIdOf(const Example& example, const Layout& layout) {
  const FeatureView* id = example.find(CompanionKeys(layout).sourceId);
  if (!id) id = example.find(kTfdsImageIdKey);
  if (!id || id->size() == 0) return {};
  return std::visit(Overloaded{[](const BytesValues& texts) { return texts.front(); },
                               [](const auto& numbers) { return fmt::format("{}", numbers.front()); },
                               [](std::monostate) { return std::string(); }},
                    id->values());
}

std::map<std::int64_t, std::string> LabelledImages::titlesById(const RecordSet& records) const {
  std::map<std::int64_t, std::string> titles;
  std::map<std::pair<std::int64_t, std::string>, std::size_t> uses;
  std::set<const LabelMap*> maps{nullptr};
  const RecordIndex& index = source->dataset().index;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    if (!records.intersects(index.recordsOfChunk(i))) continue;
    for (const auto& [use, count] : chunks[i]->usesOfIds) uses[{use.first, chunks[i]->classes[use.second]}] += count;
    const LabelMap* map = source->schema()->labelMaps.forShard(index.chunk(i).shard).objects;
    if (!maps.insert(map).second) continue;
    for (const LabelClass& each : map->classes()) {
      const bool isBackground = each.id == 0 && lowerAscii(each.title()).find("background") != std::string::npos;
      if (!isBackground) titles.emplace(each.id, each.title());
    }
  }
  std::vector<std::pair<std::pair<std::int64_t, std::string>, std::size_t>> byCount(uses.begin(), uses.end());
  std::ranges::stable_sort(byCount, std::greater(), [](const auto& each) { return each.second; });
  for (const auto& [use, count] : byCount) titles.insert(use);
  return titles;
}

Result<LabelledImages> readLabelledImages(std::shared_ptr<const RecordSource> source, const LabelledImages* earlier,
                                          Job& job) {
  const RecordIndex& index = source->dataset().index;
  if (source->schema()->layouts.any(std::mem_fn(&Layout::frames)))
    return fail("predictions can only be compared with single images, and these records hold sequences of frames");

  LabelledImages labelled{.source = source};
  labelled.chunks.resize(index.chunkCount());
  if (earlier && earlier->source->sameOrigin(*source)) labelled.chunks = earlier->chunks;
  const auto revisionOf = [&](std::size_t chunk) { return source->revisionOf(index.recordsOfChunk(chunk)); };
  const auto isStale = [&](std::size_t i) {
    return !labelled.chunks[i] || labelled.chunks[i]->revision != revisionOf(i);
  };
  const auto label = [&](ChunkRecords& records, LabelledChunk& chunk) {
    ChunkLabeller labeller(*source, records.layout);
    while (const Record* record = records.next()) labeller.add(*record);
    chunk = std::move(labeller.chunk);
  };
  const Pass pass{.stage = "Reading labels", .wanted = isStale};
  RL_ASSIGN(auto chunks, mapSharedChunks<LabelledChunk>(*source, pass, "labels", "", job, label));
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    chunks[i].revision = revisionOf(i);
    if (isStale(i)) labelled.chunks[i] = std::make_shared<LabelledChunk>(std::move(chunks[i]));
  }
  return labelled;
}

}  // namespace rl
