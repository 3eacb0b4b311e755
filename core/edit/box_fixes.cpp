#include "core/edit/box_fixes.h"

#include "core/audit/record_labels.h"
#include "core/layout/object_lists.h"

namespace rl {
namespace {

/// Of all that a model learns about each object, apart from its box and class.
Result<std::vector<std::uint64_t>> hashValuesOfAllFrames(const CheckedRecord& record) {
  const auto counts = [&](const std::string& key) { return !isBookkeeping(key, record.layout); };
  const Example& example = record.record().example;
  std::vector<std::uint64_t> all;
  for (const auto step : objectSteps(example, record.layout)) {
    RL_ASSIGN(const std::vector<std::uint64_t> hashes, hashObjectValues({example, step}, record.layout, counts));
    all.insert(all.end(), hashes.begin(), hashes.end());
  }
  if (all.size() != record.objects().size()) return fail("its boxes cannot be counted");
  return all;
}

}  // namespace

Result<Mask> findExactTwins(const CheckedRecord& record) {
  RL_ASSIGN(const auto values, hashValuesOfAllFrames(record));
  using Sameness = std::tuple<std::uint32_t, float, float, float, float, std::string_view, std::uint64_t>;
  std::map<Sameness, std::set<std::optional<std::int64_t>>> idsSeen;
  Mask twins(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& [box, label, step] = record.objects()[i];
    if (!box.isFinite()) continue;
    auto& ids = idsSeen[{step, box.xmin, box.ymin, box.xmax, box.ymax, label.name, values[i]}];
    // Beside a text, the background's id stands for a missing one.
    const bool lacksId = record.classFaults[i] == Check::LabelZero && !label.name.empty();
    const auto id = lacksId ? std::nullopt : label.id;
    twins[i] = ids.contains(id) || (!ids.empty() && (lacksId || ids.contains(std::nullopt))) ? 1 : 0;
    if (twins[i] == 0) ids.insert(id);
  }
  return twins;
}

Result<Mask> findNearTwins(const CheckedRecord& record) {
  RL_ASSIGN(const auto values, hashValuesOfAllFrames(record));
  std::map<std::uint64_t, std::vector<std::size_t>> alike;
  for (std::size_t i = 0; i < values.size(); ++i) alike[values[i]].push_back(i);
  Mask twins(values.size());
  OverlapFinder finder;
  for (const auto& [hash, members] : alike) {
    std::vector<Object> objects;
    for (const std::size_t i : members) objects.push_back(record.objects()[i]);
    for (const Overlap& each : finder.find(objects, static_cast<float>(record.rules.thresholds().duplicateIou)))
      twins[members[each.later]] = each.sameClass ? 1 : 0;
  }
  return twins;
}

Mask findPixelBoxes(const CheckedRecord& record) {
  constexpr float kLargestFraction = 1.5F;
  // Among boxes that are read as pixels, one that covers just the first pixel is a placeholder, and not the whole
  // image.
  const bool readAsPixels = record.rules.overridesUnits() && record.inPixels;
  Mask pixelBoxes;
  for (const auto& [box, label, step] : record.objects()) {
    const bool large = std::max({box.xmin, box.ymin, box.xmax, box.ymax}) > kLargestFraction;
    pixelBoxes.push_back(large || (readAsPixels && box == Box{0, 0, 1, 1}) ? 1 : 0);
  }
  return pixelBoxes;
}

Result<DrawnSize> findDrawnSize(const CheckedRecord& record, const Mask& pixelBoxes) {
  constexpr double kFitting = 1.02;
  constexpr double kPlainlyOutside = 1.1;
  const QSizeF real = record.imageSize;
  const QSizeF stated = record.annotations().size;
  if (real.isEmpty()) return fail("the size of its image is unknown");
  if (stated.isEmpty() || stated == real) return DrawnSize{real};
  const auto reachIn = [&](QSizeF size) {
    double reach = 0;
    for (std::size_t i = 0; i < pixelBoxes.size(); ++i) {
      const Box& box = record.objects()[i].box;
      if (pixelBoxes[i] != 0 && box.isFinite())
        reach = std::max({reach, box.xmax / size.width(), box.ymax / size.height()});
    }
    return reach;
  };
  if (reachIn(stated) <= kFitting && reachIn(real) > kPlainlyOutside) return DrawnSize{stated};
  if (reachIn(real) <= kFitting && reachIn(stated) > kPlainlyOutside) return DrawnSize{real};
  // A dataset in pixels is shown against the stated sizes, so this leaves the boxes where they were seen.
  if (record.rules.overridesUnits()) return DrawnSize{stated, false};
  return fail("the size that it states is not its image's, so it is unclear which to divide by");
}

}  // namespace rl
