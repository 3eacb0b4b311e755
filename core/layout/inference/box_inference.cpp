#include "core/layout/inference/box_inference.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/layout/inference/list_evidence.h"

namespace rl {
namespace {

using Place = SampledFeature::Place;
using Occurrence = SampledFeature::Occurrence;

struct CornerNames {
  std::array<std::string_view, 4> parts;
  std::vector<BoxOrder> orders;
};

std::vector<CornerNames> cornerNamings() {
  using enum BoxOrder;
  return {
      {{"xmin", "ymin", "xmax", "ymax"}, {Xyxy}},
      {{"minx", "miny", "maxx", "maxy"}, {Xyxy}},
      {{"x0", "y0", "x1", "y1"}, {Xyxy}},
      {{"x1", "y1", "x2", "y2"}, {Xyxy}},
      {{"left", "top", "right", "bottom"}, {Xyxy}},
      {{"xmin", "ymin", "width", "height"}, {Xywh}},
      {{"xmin", "ymin", "w", "h"}, {Xywh}},
      {{"left", "top", "width", "height"}, {Xywh}},
      {{"xcenter", "ycenter", "width", "height"}, {Cxcywh}},
      {{"xcenter", "ycenter", "w", "h"}, {Cxcywh}},
      {{"centerx", "centery", "width", "height"}, {Cxcywh}},
      {{"centerx", "centery", "w", "h"}, {Cxcywh}},
      {{"xcenter", "ycenter", "boxwidth", "boxheight"}, {Cxcywh}},
      {{"xcenter", "ycenter", "bboxwidth", "bboxheight"}, {Cxcywh}},
      {{"cx", "cy", "width", "height"}, {Cxcywh}},
      {{"cx", "cy", "w", "h"}, {Cxcywh}},
      {{"xc", "yc", "w", "h"}, {Cxcywh}},
      {{"x", "y", "w", "h"}, {Xywh, Cxcywh}},
      {{"x", "y", "width", "height"}, {Xywh, Cxcywh}},
  };
}

std::size_t countAt(const SampledFeature& feature, Place place) {
  const Occurrence* occurrence = feature.at(place);
  return occurrence ? occurrence->count : 0;
}

/// Keys such as "box_x_min" and "box/ymin" are compared without their separators.
using KeysByLetters = std::map<std::string, const SampledFeature*>;

std::vector<std::string> siblingCorners(const KeysByLetters& keys, const std::string& letters,
                                        const CornerNames& names) {
  const SampledFeature& first = *keys.at(letters);
  for (std::size_t at = letters.find(names.parts[0]); at != std::string::npos;
       at = letters.find(names.parts[0], at + 1)) {
    std::vector<std::string> found;
    for (const std::string_view part : names.parts) {
      const auto sibling = keys.find(std::string(letters).replace(at, names.parts[0].size(), part));
      if (sibling == keys.end()) break;
      const auto sameLength = [&](Place place, const Occurrence& ours) {
        return countAt(*sibling->second, place) == ours.count;
      };
      if (first.mostly(sameLength, 0.8)) found.push_back(sibling->second->key);
    }
    if (found.size() == 4) return found;
  }
  return {};
}

std::vector<BoxOrder> findFourLists(const FeatureSample& sample, Layout& layout) {
  KeysByLetters keys;
  for (const auto& [key, feature] : sample.features()) {
    if (feature.isNumeric() && !namesPredictions(feature.words)) keys.emplace(join(feature.words, ""), &feature);
  }
  for (const CornerNames& names : cornerNamings()) {
    for (const auto& [letters, feature] : keys) {
      layout.boxKeys = siblingCorners(keys, letters, names);
      if (layout.hasBoxes()) return names.orders;
    }
  }
  return {};
}

/// The different numbers of boxes that sampled records have, 0 left out.
std::set<std::size_t> boxCounts(const FeatureSample& sample, const Layout& layout) {
  std::set<std::size_t> counts;
  if (const SampledFeature* boxes = layout.hasBoxes() ? sample.find(layout.boxKeys[0]) : nullptr) {
    for (const auto& [place, occurrence] : boxes->occurrences)
      counts.insert(occurrence.count * layout.boxKeys.size() / 4);
  }
  counts.erase(0);
  return counts;
}

/// How the length of `feature` goes with the number of boxes. None unless both are feature lists, or neither is.
ListEvidence evidenceOf(const FeatureSample& sample, const Layout& layout, const SampledFeature& feature) {
  ListEvidence evidence;
  const SampledFeature* boxes = layout.hasBoxes() ? sample.find(layout.boxKeys[0]) : nullptr;
  if (!boxes || boxes->inLists != feature.inLists) return evidence;
  for (const auto& [place, occurrence] : feature.occurrences)
    evidence.add(occurrence.count, countAt(*boxes, place) * layout.boxKeys.size() / 4);
  return evidence;
}

/// Without a telling name, a list is boxes if its length varies in step with a list of labels a quarter as long.
bool followsLabels(const FeatureSample& sample, const Layout& trial) {
  return boxCounts(sample, trial).size() > 1 && std::ranges::any_of(sample.features(), [&](const auto& other) {
           return other.second.hasWord({"label", "labels", "class", "classes", "category", "categories"}) &&
                  valuesPerObject(sample, trial, other.second) == 1;
         });
}

std::vector<BoxOrder> findPackedList(const FeatureSample& sample, Layout& layout) {
  using enum BoxOrder;
  for (const bool byName : {true, false}) {
    for (const auto& [key, feature] : sample.features()) {
      const auto inFours = [](Place, const Occurrence& occurrence) { return occurrence.count % 4 == 0; };
      if (!feature.isNumeric() || namesPredictions(feature.words) || !feature.mostly(inFours, 0.9)) continue;
      layout.boxKeys = {key};
      const bool named = feature.hasWord({"box", "boxes", "bbox", "bboxes", "bb", "bbs", "bndbox", "rect", "rects",
                                          "roi", "rois", "xyxy", "yxyx", "xywh", "cxcywh"});
      if (byName ? !named : !followsLabels(sample, layout)) continue;
      for (const std::string& word : feature.words) {
        if (const auto order = kBoxOrderNames.parse(word)) return {*order};
      }
      const auto speaksCoco = [](const auto& other) {
        return other.second.hasWord({"iscrowd"}) || other.first.ends_with("category_id");
      };
      if (std::ranges::any_of(sample.features(), speaksCoco)) return {Xywh, Xyxy, Yxyx, Cxcywh, Xxyy};
      return {Xyxy, Yxyx, Xywh, Cxcywh, Xxyy};
    }
  }
  layout.boxKeys.clear();
  return {};
}

struct SampledBox {
  StoredBox stored;
  QSizeF imageSize;  // invalid if unknown
};

QSizeF sampledImageSize(const FeatureSample& sample, const Layout& layout, Place place) {
  const auto occurrence = [&](Role role) {
    const SampledFeature* feature = sample.find(layout[role]);
    return feature ? feature->at(place) : nullptr;
  };
  const Occurrence* width = occurrence(Role::Width);
  const Occurrence* height = occurrence(Role::Height);
  if (width && height && !width->numbers.empty() && !height->numbers.empty())
    return {width->numbers[0], height->numbers[0]};
  const Occurrence* image = occurrence(Role::Image);
  return image ? image->imageSize : QSize();
}

std::vector<SampledBox> sampledBoxes(const FeatureSample& sample, const Layout& layout) {
  std::vector<const SampledFeature*> lists;
  for (const std::string& key : layout.boxKeys) lists.push_back(sample.find(key));
  std::vector<SampledBox> boxes;
  if (lists.empty() || std::ranges::count(lists, nullptr) > 0) return boxes;
  const bool packed = lists.size() == 1;
  for (const auto& [place, first] : lists[0]->occurrences) {
    for (std::size_t object = 0; object < first.numbers.size() / (packed ? 4 : 1); ++object) {
      SampledBox& box = boxes.emplace_back(SampledBox{{}, sampledImageSize(sample, layout, place)});
      for (std::size_t i = 0; i < 4; ++i) {
        const Occurrence* list = packed ? &first : lists[i]->at(place);
        const std::size_t at = packed ? object * 4 + i : object;
        if (list && at < list->numbers.size()) box.stored[i] = list->numbers[at];
      }
    }
  }
  return boxes;
}

double plausibility(const SampledBox& sampled, BoxOrder order, BoxUnits units) {
  const ExactBox box = toCorners(sampled.stored, order);
  if (!(box.width() > 0 && box.height() > 0)) return 0;
  const bool sized = !sampled.imageSize.isEmpty();
  if (units == BoxUnits::Pixels && !sized) return box.xmin >= -1 && box.ymin >= -1 ? 1 : 0.3;
  const QSizeF frame = units == BoxUnits::Pixels ? sampled.imageSize : QSizeF(1, 1);
  const bool inside = box.xmin >= -0.01 * frame.width() && box.ymin >= -0.01 * frame.height() &&
                      box.xmax <= 1.01 * frame.width() && box.ymax <= 1.01 * frame.height();
  if (!inside) return 0.3;
  if (units == BoxUnits::Pixels || !sized) return 1;
  // Fractions were mostly whole pixels once, and are so again only when multiplied by the right side.
  const auto whole = [](double pixels) { return std::abs(pixels - std::round(pixels)) < 0.005; };
  const QSizeF& size = sampled.imageSize;
  return whole(box.xmin * size.width()) && whole(box.xmax * size.width()) && whole(box.ymin * size.height()) &&
                 whole(box.ymax * size.height())
             ? 1.2
             : 1;
}

}  // namespace

std::vector<BoxOrder> inferBoxKeys(const FeatureSample& sample, Layout& layout) {
  std::vector<BoxOrder> orders = findFourLists(sample, layout);
  return orders.empty() ? findPackedList(sample, layout) : orders;
}

void inferBoxUnits(const FeatureSample& sample, Layout& layout) {
  const std::vector<SampledBox> boxes = sampledBoxes(sample, layout);
  if (boxes.empty()) return;
  const auto large = std::ranges::count_if(boxes, [](const SampledBox& box) {
    return std::ranges::count_if(box.stored, [](double value) { return value > 2; }) >= 2;
  });
  layout.boxUnits = large * 2 > std::ssize(boxes) ? BoxUnits::Pixels : BoxUnits::Fractions;
}

BoxOrder likeliestOrder(const FeatureSample& sample, const Layout& layout, const std::vector<BoxOrder>& candidates) {
  const std::vector<SampledBox> boxes = sampledBoxes(sample, layout);
  BoxOrder best = candidates.front();
  double bestScore = 0;
  for (const BoxOrder order : candidates) {
    double score = 0;
    for (const SampledBox& box : boxes) score += plausibility(box, order, layout.boxUnits);
    // A few bad boxes must not tip the balance towards a rarer order.
    if (score > bestScore * 1.03) {
      best = order;
      bestScore = score;
    }
  }
  return best;
}

std::size_t valuesPerObject(const FeatureSample& sample, const Layout& layout, const SampledFeature& feature) {
  return evidenceOf(sample, layout, feature).steadyRatio();
}

std::vector<ObjectList> inferObjectLists(const FeatureSample& sample, const Layout& layout) {
  const std::set<std::size_t> counts = boxCounts(sample, layout);
  std::vector<ObjectList> lists;
  for (const auto& [key, feature] : sample.features()) {
    const ListEvidence evidence = evidenceOf(sample, layout, feature);
    const std::size_t perObject = evidence.steadyRatio();
    if (perObject == 0 || namesPredictions(feature.words)) continue;
    // Where every record has one box, every scalar would pass, so the name must speak too.
    const std::set<std::size_t>& lengths = evidence.lengths();
    const bool proven =
        (counts.size() > 1 && lengths.size() > 1) ||
        (perObject == 1 && *lengths.begin() > 1 && !feature.hasWord({"shape", "size", "dims", "mean", "std"}));
    const bool named =
        feature.hasWord({"object", "objects", "box", "boxes", "bbox", "bboxes", "instance", "instances"});
    if (layout.isPerObject(key) || (!layout.uses(key) && (proven || named)))
      lists.push_back({key, feature.kind(), perObject});
  }
  return lists;
}

std::vector<std::string> inferOtherLists(const FeatureSample& sample, const Layout& layout) {
  std::vector<std::string> others;
  for (const auto& [key, feature] : sample.features()) {
    if (!layout.isPerObject(key) || !isUnsettledList(key, layout)) continue;
    const auto givesItsLengths = [&](const auto& other) { return measuresList(other.first, feature.key, layout); };
    if (std::ranges::any_of(sample.features(), givesItsLengths)) continue;
    if (evidenceOf(sample, layout, feature).refutesPrefix(key)) others.push_back(key);
  }
  return others;
}

}  // namespace rl
