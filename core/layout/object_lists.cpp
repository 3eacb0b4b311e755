#include "core/layout/object_lists.h"

#include <algorithm>
#include <numeric>

#include "core/example/compare.h"
#include "core/layout/inference/list_evidence.h"

namespace rl {
namespace {

constexpr std::string_view kRaggedValues = "ragged_flat_values";
constexpr std::string_view kRaggedLengths = "ragged_row_lengths_";

using Bounds = std::vector<std::size_t>;

Bounds evenBounds(std::size_t objects, std::size_t perObject) {
  Bounds bounds(objects + 1);
  for (std::size_t i = 0; i <= objects; ++i) bounds[i] = i * perObject;
  return bounds;
}

/// The bounds one level further in, given the lengths of this level's rows.
std::optional<Bounds> descend(const Bounds& bounds, const FeatureView& lengthsFeature) {
  IntValues lengths;
  lengthsFeature.readInts(lengths);
  const auto impossible = [](std::int64_t length) {
    return length < 0 || length > std::numeric_limits<std::int32_t>::max();
  };
  if (lengths.size() != bounds.back() || std::ranges::any_of(lengths, impossible)) return std::nullopt;
  Bounds starts(lengths.size() + 1);
  std::partial_sum(lengths.begin(), lengths.end(), starts.begin() + 1);
  Bounds inner;
  for (const std::size_t bound : bounds) inner.push_back(starts[bound]);
  return inner;
}

/// Where each row holds a fixed number of values, such as a point's two.
std::optional<Bounds> scaledTo(std::optional<Bounds> bounds, std::size_t values) {
  if (!bounds || bounds->back() == 0 || values % bounds->back() != 0) return std::nullopt;
  const std::size_t perRow = values / bounds->back();
  for (std::size_t& bound : *bounds) bound *= perRow;
  return bounds;
}

class ListSlicer {
 public:
  ListSlicer(const FrameFeatures& features, const Layout& layout)
      : features_(features), layout_(layout), objects_(countObjects(features, layout)) {
    forEachListOfFrame(features, [&](std::string_view key, const FeatureView& feature) {
      if (feature.kind() == FeatureKind::Int64 && feature.size() == objects_) wholeNumbers_.push_back(key);
    });
  }

  /// The sibling that gives each object's number of values, as DensePose's "num" does.
  const FeatureView* lengthsOf(std::string_view key) const {
    const auto found =
        std::ranges::find_if(wholeNumbers_, [&](std::string_view each) { return measuresList(each, key, layout_); });
    return found == wholeNumbers_.end() ? nullptr : features_.find(*found);
  }

  Result<ObjectSlices> slice(std::string_view key, const FeatureView& feature) const {
    const std::string folder(key.substr(0, key.rfind('/') + 1));
    const std::string_view leaf = key.substr(folder.size());
    ObjectSlices slices{std::string(key), feature.values()};
    std::optional<Bounds> bounds;
    if (leaf == kRaggedValues || leaf.starts_with(kRaggedLengths)) {
      bounds = raggedBounds(folder, leaf, feature.size());
      slices.ragged = leaf != fmt::format("{}0", kRaggedLengths);
    } else if ((bounds = countedBounds(key, feature.size()))) {
      slices.ragged = true;
    } else {
      bounds = scaledTo(evenBounds(objects_, 1), feature.size());
      if (const auto expected = expectedPerObject(key); expected && feature.size() != *expected * objects_)
        bounds.reset();
    }
    if (!bounds) {
      return fail("\"{}\" has {} for {}, so it cannot be kept in step with them; mend that list first", printable(key),
                  countOf(feature.size(), "value"), countOf(objects_, "box", "boxes"));
    }
    slices.bounds = std::move(*bounds);
    return slices;
  }

 private:
  std::optional<std::size_t> expectedPerObject(std::string_view key) const {
    if (std::ranges::find(layout_.boxKeys, key) != layout_.boxKeys.end()) return 4 / layout_.boxKeys.size();
    const auto known = std::ranges::find(layout_.objectLists, key, &ObjectList::key);
    const bool single = key == layout_[Role::ObjectId] || key == layout_[Role::ObjectText] ||
                        (known != layout_.objectLists.end() && known->perObject == 1);
    return single ? std::optional<std::size_t>(1) : std::nullopt;
  }

  std::optional<Bounds> raggedBounds(const std::string& folder, std::string_view leaf, std::size_t values) const {
    std::optional<Bounds> bounds = evenBounds(objects_, 1);
    for (int level = 0; bounds; ++level) {
      const std::string name = fmt::format("{}{}", kRaggedLengths, level);
      if (leaf == name) return bounds->back() == values ? bounds : std::nullopt;
      const FeatureView* lengths = features_.find(folder + name);
      if (!lengths) break;
      bounds = descend(*bounds, *lengths);
    }
    return scaledTo(std::move(bounds), values);
  }

  std::optional<Bounds> countedBounds(std::string_view key, std::size_t values) const {
    const FeatureView* lengths = lengthsOf(key);
    auto bounds = lengths ? descend(evenBounds(objects_, 1), *lengths) : std::nullopt;
    if (!bounds || bounds->back() == values) return bounds;
    return isUnsettledList(key, layout_) ? scaledTo(std::move(bounds), values) : std::nullopt;
  }

  const FrameFeatures& features_;
  const Layout& layout_;
  std::size_t objects_;
  std::vector<std::string_view> wholeNumbers_;  // the lists that have one for each object
};

}  // namespace

std::size_t countObjects(const FrameFeatures& features, const Layout& layout) {
  std::size_t count = layout.hasBoxes() ? std::numeric_limits<std::size_t>::max() : 0;
  for (const std::string& key : layout.boxKeys) {
    const FeatureView* list = features.find(key);
    count = std::min(count, list && list->isNumeric() ? list->size() * layout.boxKeys.size() / 4 : 0);
  }
  return count;
}

std::vector<std::optional<std::size_t>> objectSteps(const Example& example, const Layout& layout) {
  if (!layout.frames) return {std::nullopt};
  std::vector<std::optional<std::size_t>> steps;
  const auto boxes = layout.hasBoxes() ? example.findList(layout.boxKeys[0]) : std::nullopt;
  for (std::size_t step = 0; boxes && step < boxes->size(); ++step) steps.emplace_back(step);
  return steps;
}

bool isMeasuredList(const FrameFeatures& features, const Layout& layout, std::string_view key) {
  return ListSlicer(features, layout).lengthsOf(key) != nullptr;
}

bool dividesAmongObjects(const FrameFeatures& features, const Layout& layout, std::string_view key) {
  const FeatureView* feature = features.find(key);
  return !feature || ListSlicer(features, layout).slice(key, *feature);
}

Result<std::vector<ObjectSlices>> sliceObjectLists(const FrameFeatures& features, const Layout& layout) {
  const ListSlicer slicer(features, layout);
  std::vector<std::string_view> keys;
  forEachListOfFrame(features, [&](std::string_view key, const FeatureView& feature) {
    if (feature.size() > 0 && (layout.isPerObject(key) || slicer.lengthsOf(key))) keys.push_back(key);
  });
  std::ranges::sort(keys);
  std::vector<ObjectSlices> lists;
  for (const std::string_view key : keys) {
    RL_ASSIGN(lists.emplace_back(), slicer.slice(key, *features.find(key)));
  }
  return lists;
}

std::vector<ObjectSlices> sliceObjectLists(const FrameFeatures& features, const Layout& layout,
                                           const std::function<bool(std::string_view)>& wanted) {
  const ListSlicer slicer(features, layout);
  std::vector<ObjectSlices> lists;
  forEachListOfFrame(features, [&](std::string_view key, const FeatureView& feature) {
    if (!wanted(key) || !(layout.isPerObject(key) || slicer.lengthsOf(key))) return;
    if (Result<ObjectSlices> list = slicer.slice(key, feature)) lists.push_back(std::move(*list));
  });
  std::ranges::sort(lists, {}, &ObjectSlices::key);
  return lists;
}

Result<std::vector<std::uint64_t>> hashObjectValues(const FrameFeatures& features, const Layout& layout,
                                                    const std::function<bool(const std::string&)>& counts) {
  RL_ASSIGN(const std::vector<ObjectSlices> lists, sliceObjectLists(features, layout));
  std::vector<std::uint64_t> hashes(countObjects(features, layout));
  std::string storage;
  for (const ObjectSlices& list : lists) {
    if (list.key == layout[Role::ObjectId] || list.key == layout[Role::ObjectText] ||
        std::ranges::count(layout.boxKeys, list.key) > 0 || !counts(list.key))
      continue;
    visitList(list.values, [&]<typename List>(const List& values) {
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        const auto own = std::span(values).subspan(list.bounds[i], list.bounds[i + 1] - list.bounds[i]);
        storage.clear();
        const FeatureView encoded = FeatureView::encode(List(own.begin(), own.end()), storage);
        hashes[i] += hashOfBytes(encoded.encodedList()) * (hashOfBytes(list.key) | 1);
      }
    });
  }
  return hashes;
}

}  // namespace rl
