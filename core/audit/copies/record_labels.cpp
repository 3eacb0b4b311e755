#include "core/audit/copies/record_labels.h"

#include <set>

#include "core/example/compare.h"
#include "core/layout/object_lists.h"

namespace rl {
namespace {

/// Label maps may number a class differently, so the id counts only where it is not the one that goes with the name.
std::uint64_t hashOfClass(const ClassRef& label, const LabelMap* map) {
  const LabelClass* named = map ? map->findName(label.name) : nullptr;
  const bool usualId = named && named->id == label.id;
  return hashOfBytes(fmt::format("{} {}", usualId ? 0 : label.id.value_or(-1), label.name));
}

std::uint64_t hashOfFeature(std::string_view key, std::size_t step, const FeatureView& feature) {
  return feature.size() == 0 ? 0 : hashOfBytes(feature.encodedList()) * ((hashOfBytes(key) + step * 2) | 1);
}

}  // namespace

bool isBookkeeping(std::string_view key, const Layout& layout) {
  using enum Role;
  if (layout.uses(key)) {
    return std::ranges::any_of(
        std::array{Image, ImagePath, Filename, Width, Height, Channels, Shape, Volume, ObjectArea, ObjectCount},
        [&](Role role) { return layout[role] == key; });
  }
  static const std::set<std::string, std::less<>> kOwners{"image",  "img",      "object",  "objects", "annotation",
                                                          "source", "original", "example", "record",  "frame",
                                                          "file",   "coco",     "flickr",  "tfds"};
  static const std::set<std::string, std::less<>> kFacts{
      "id",   "key",  "uuid",      "index",    "name",    "filename", "path",       "url",    "sha256", "md5",
      "hash", "date", "timestamp", "captured", "license", "format",   "colorspace", "height", "width",  "split"};
  const std::vector<std::string> words = wordsOf(key);
  if (words.empty() || !kFacts.contains(words.back())) return false;
  if (layout.isPerObject(key) && words.back() != "id") return false;
  return std::ranges::all_of(words,
                             [](const std::string& word) { return kOwners.contains(word) || kFacts.contains(word); });
}

RecordLabels::RecordLabels(const Record& record, const RecordSource& source) {
  const Layout& layout = source.layoutOf(record);
  const RecordLabelMaps maps = source.schema()->labelMaps.forShard(record.place.shard);
  const FrameFeatures features{record.example, std::nullopt};
  const auto teaches = [&](std::string_view key) { return !isBookkeeping(key, layout); };
  size_ = imageSizeOf(features, layout);
  // The objects of a sequence, and those whose lists are uneven, are compared as the features that hold them.
  const auto values = hashObjectValues(features, layout, teaches);
  const bool byObject = values && !values->empty() && !layout.frames;
  if (byObject) {
    AnnotationReader reader;
    const std::vector<Object>& objects = reader.read(record.example, layout, maps).objects;
    for (std::size_t i = 0; i < objects.size(); ++i)
      objects_.push_back({(*values)[i] + hashOfClass(objects[i].label, maps.objects), objects[i].box});
  }
  record.example.forEachFeature([&](std::string_view key, const FeatureView& feature) {
    if (!(byObject && layout.isPerObject(key)) && teaches(key)) rest_ += hashOfFeature(key, 0, feature);
  });
  for (const auto& [key, steps] : record.example.lists()) {
    if (!teaches(key)) continue;
    for (std::size_t step = 0; step < steps.size(); ++step) rest_ += hashOfFeature(key, step, steps[step]);
  }
}

bool RecordLabels::isSameAs(const RecordLabels& other) const {
  if (rest_ != other.rest_ || objects_.size() != other.objects_.size()) return false;
  const QSizeF smaller = size_.boundedTo(other.size_);
  const bool resized = size_ != other.size_ && !smaller.isEmpty();
  const double slack = resized ? 1.01 / std::min(smaller.width(), smaller.height()) : 1e-5;
  const auto alike = [&](const Labelled& a, const Labelled& b) {
    return a.traits == b.traits &&
           std::ranges::all_of(std::array{&Box::xmin, &Box::ymin, &Box::xmax, &Box::ymax},
                               [&](auto side) { return std::abs(a.box.*side - b.box.*side) <= slack; });
  };
  if (std::ranges::equal(objects_, other.objects_, alike)) return true;
  const auto sorted = [](std::vector<Labelled> objects) {
    std::ranges::sort(objects, {}, [](const Labelled& each) {
      const Box box = each.box.isFinite() ? each.box : Box();
      return std::tuple(each.traits, box.xmin, box.ymin, box.xmax, box.ymax);
    });
    return objects;
  };
  return std::ranges::equal(sorted(objects_), sorted(other.objects_), alike);
}

std::pair<std::uint64_t, float> RecordLabels::sortKey() const {
  std::pair<std::uint64_t, float> key{rest_, 0};
  for (const auto& [traits, box] : objects_) {
    key.first += traits;
    if (box.isFinite()) key.second += box.centreX() + box.centreY();
  }
  return key;
}

}  // namespace rl
