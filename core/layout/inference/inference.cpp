#include "core/layout/inference/inference.h"

#include <algorithm>
#include <cmath>

#include "core/layout/image_folder.h"
#include "core/layout/inference/box_inference.h"
#include "core/layout/inference/tensor_inference.h"

namespace rl {
namespace {

using Words = std::initializer_list<std::string_view>;

const Words kImageWords = {"image", "images", "img", "imgs", "im", "pixels", "frame", "frames", "photo", "picture"};
const Words kMaskWords = {"mask", "masks", "segmentation", "seg", "semantic", "annotation", "label", "labels", "gt"};
const Words kClassWords = {"label", "labels", "class", "classes", "cls", "category", "categories", "target"};
const Words kNotClassWords = {"is",    "difficult", "crowd",  "iscrowd",   "score", "scores", "confidence", "weight",
                              "track", "detection", "pred",   "predicted", "num",   "count",  "number",     "neg",
                              "not",   "format",    "synset", "shape",     "mask",  "weights"};

class LayoutInferrer {
 public:
  LayoutInferrer(const FeatureSample& sample, Layout start) : sample_(sample), layout_(std::move(start)) {}

  void findOpenRoles() {
    if (!sampled(layout_.hasBoxes() ? layout_.boxKeys[0] : "")) findBoxes();
    findSizes();
    findImage();
    findFilename();
    findObjectRoles();
    findImageLabels();
    findMasks();
    const SampledFeature* stepped = sampled(layout_[Role::Image]);
    if (!stepped && layout_.hasBoxes()) stepped = sampled(layout_.boxKeys[0]);
    if (stepped) layout_.frames = stepped->inLists;
  }

  void doubtOrder() { orders_ = {BoxOrder::Xyxy, BoxOrder::Yxyx, BoxOrder::Xywh, BoxOrder::Cxcywh, BoxOrder::Xxyy}; }

  InferredLayout finish() {
    inferBoxUnits(sample_, layout_);
    if (!orders_.empty()) layout_.boxOrder = likeliestOrder(sample_, layout_, orders_);
    if (orders_.size() > 1) {
      guesses_.push_back(fmt::format("The order of the numbers in \"{}\" is recorded nowhere; it was taken to be {}.",
                                     printable(layout_.boxKeys[0]), describe(layout_.boxOrder)));
    }
    layout_.objectLists = inferObjectLists(sample_, layout_);
    layout_.otherLists = inferOtherLists(sample_, layout_);
    return {std::move(layout_), std::move(guesses_)};
  }

 private:
  using Place = SampledFeature::Place;
  using Occurrence = SampledFeature::Occurrence;

  const SampledFeature* sampled(std::string_view key) const { return sample_.find(key); }

  /// Gives an open role to the unused feature that scores highest above 0. Of equals, the shortest key wins.
  template <typename Score>
  bool assign(Role role, Score score) {
    if (sampled(layout_[role])) return false;
    const SampledFeature* best = nullptr;
    double bestScore = 0;
    for (const auto& [key, feature] : sample_.features()) {
      const double value = layout_.uses(key) ? 0 : static_cast<double>(score(feature));
      if (value > bestScore || (best && value == bestScore && key.size() < best->key.size())) {
        best = &feature;
        bestScore = value;
      }
    }
    if (best) layout_[role] = best->key;
    return best != nullptr;
  }

  static bool isSingle(const SampledFeature& feature) {
    return feature.mostly([](Place, const Occurrence& each) { return each.count == 1; }, 0.9);
  }
  static bool isText(const SampledFeature& feature) {
    return feature.mostly([](Place, const Occurrence& each) { return !each.text.empty(); }, 0.8);
  }
  static bool isWhole(const SampledFeature& feature) {
    return feature.isNumeric() &&
           feature.mostly(
               [](Place, const Occurrence& each) {
                 return std::ranges::all_of(each.numbers, [](double value) { return value == std::trunc(value); });
               },
               1);
  }
  static bool isEncoded(const SampledFeature& feature) {
    return feature.mostly([](Place, const Occurrence& each) { return each.isImage; }, 0.3);
  }
  static bool namesImageFiles(const SampledFeature& feature) {
    return feature.mostly([](Place, const Occurrence& each) { return hasImageExtension(each.text); });
  }
  static bool namesClasses(const SampledFeature& feature) {
    return feature.hasWord(kClassWords) && !feature.hasWord(kNotClassWords);
  }
  std::size_t perObject(const SampledFeature& feature) const { return valuesPerObject(sample_, layout_, feature); }

  void findBoxes() {
    Layout trial = layout_;
    std::vector<BoxOrder> orders = inferBoxKeys(sample_, trial);
    if (orders.empty()) return;
    layout_.boxKeys = trial.boxKeys;
    orders_ = std::move(orders);
  }

  void findSizes() {
    const auto scalarCalled = [](Words words) {
      return [words](const SampledFeature& feature) {
        return feature.hasWord(words) && isWhole(feature) && isSingle(feature) &&
               !feature.hasWord({"object", "objects", "box", "bbox", "crop", "mask"});
      };
    };
    assign(Role::Width, scalarCalled({"width", "w", "cols", "columns"}));
    assign(Role::Height, scalarCalled({"height", "h", "rows"}));
    if (sampled(layout_[Role::Width]))
      assign(Role::Channels, scalarCalled({"channels", "channel", "depth", "c", "bands"}));
  }

  RawShape shapeAt(Place place) const {
    const auto numbers = [&](Role role) {
      const SampledFeature* feature = sampled(layout_[role]);
      const Occurrence* occurrence = feature ? feature->at(place) : nullptr;
      return occurrence ? occurrence->numbers : std::vector<double>();
    };
    const auto first = [&](Role role) { return numbers(role).empty() ? 0 : numbers(role)[0]; };
    return combineShape(layout_.rawShape, first(Role::Height), first(Role::Width), first(Role::Channels),
                        numbers(Role::Shape));
  }

  bool fitsShape(const SampledFeature& feature) const {
    return !isText(feature) && !isEncoded(feature) && feature.mostly([&](Place place, const Occurrence& each) {
      return each.rawCount >= 4 && fitRawShape(feature.kind(), each.rawCount, shapeAt(place));
    });
  }

  static bool mayBeRawImage(const SampledFeature& feature) {
    return feature.hasWord(kImageWords) && !feature.hasWord(kMaskWords) && !isText(feature) && !isEncoded(feature) &&
           !feature.hasWord({"embedding", "embeddings", "feature", "features", "id", "key", "hash", "shape", "mean"});
  }

  void findImage() {
    assign(Role::Image, [](const SampledFeature& feature) {
      return !isEncoded(feature)
                 ? 0
                 : 3 + int{feature.hasWord(kImageWords)} + int{feature.hasWord({"rgb", "color", "left"})} -
                       2 * int{feature.hasWord(kMaskWords) || feature.hasWord({"depth", "thumbnail"})};
    });
    const SampledFeature* image = sampled(layout_[Role::Image]);
    if (image && isEncoded(*image)) return;
    inferShapedTensors(sample_, layout_, guesses_);
    if (layout_.hasVolume() || layout_.hasTensorFormat(layout_[Role::Image])) return;
    if (!sampled(layout_[Role::Width])) findShapeList();
    const bool sized = sampled(layout_[Role::Width]) != nullptr;
    assign(Role::Image, [&](const SampledFeature& feature) {
      const bool named = mayBeRawImage(feature);
      return (named || sized) && fitsShape(feature) ? 2 + int{named} - int{feature.hasWord(kMaskWords)} : 0;
    });
    if (sized || !layout_[Role::Shape].empty() || layout_.rawShape.width != 0) return;
    guessFlatVolume(sample_, layout_, guesses_);
    if (!layout_.hasVolume()) guessSquareImage();
  }

  void findShapeList() {
    for (const auto& [key, feature] : sample_.features()) {
      if (!feature.hasWord({"shape", "size", "dims", "dim"}) || !isWhole(feature)) continue;
      layout_[Role::Shape] = key;
      const auto explained = [&](const auto& other) { return mayBeRawImage(other.second) && fitsShape(other.second); };
      if (std::ranges::any_of(sample_.features(), explained)) return;
    }
    layout_[Role::Shape].clear();
  }

  void guessSquareImage() {
    constexpr std::int64_t kLeastSide = 8;
    for (const auto& [key, feature] : sample_.features()) {
      if (!mayBeRawImage(feature) || (layout_.uses(key) && key != layout_[Role::Image])) continue;
      const auto count = static_cast<std::int64_t>(feature.occurrences.begin()->second.rawCount);
      for (const std::int64_t channels : {3, 1}) {
        const std::int64_t side = std::llround(std::sqrt(static_cast<double>(count) / static_cast<double>(channels)));
        const auto sameCount = [&](Place, const Occurrence& each) { return std::cmp_equal(each.rawCount, count); };
        if (side < kLeastSide || side * side * channels != count || !feature.mostly(sameCount, 0.9)) continue;
        layout_[Role::Image] = key;
        layout_.rawShape = {side, side, channels};
        guesses_.push_back(fmt::format("The shape of \"{}\" is recorded nowhere; it was taken to be {} × {} × {}.",
                                       printable(key), side, side, channels));
        return;
      }
    }
  }

  void findFilename() {
    const bool hasImage = sampled(layout_[Role::Image]) || layout_.hasVolume();
    assign(Role::Filename, [&](const SampledFeature& feature) {
      if (feature.inLists || !isText(feature) || !isSingle(feature) || feature.hasWord(kMaskWords)) return 0;
      const bool named = feature.hasWord({"filename", "file", "fname", "filepath", "path"});
      const bool identifies = hasImage && feature.hasWord({"name", "id"}) && !feature.hasWord(kClassWords) &&
                              !feature.hasWord({"source", "object", "objects"});
      return 4 * int{named} + 2 * int{namesImageFiles(feature)} + int{identifies};
    });
    const SampledFeature* filename = sampled(layout_[Role::Filename]);
    if (hasImage || sampled(layout_[Role::ImagePath]) || !filename) return;
    if (namesImageFiles(*filename) || layout_.hasBoxes()) layout_[Role::ImagePath] = filename->key;
  }

  void findObjectRoles() {
    if (!layout_.hasBoxes()) return;
    // Beside a known class list, a second one of the same length is more likely about the whole image.
    const bool classesKnown = sampled(layout_[Role::ObjectId]) || sampled(layout_[Role::ObjectText]);
    const auto classScore = [&](const SampledFeature& feature) {
      const bool ofObjects = feature.hasWord({"object", "objects", "box", "boxes", "bbox", "bboxes", "region"});
      if (perObject(feature) != 1 || (classesKnown && !ofObjects && isSingle(feature))) return 0;
      const bool weak = feature.hasWord({"name", "names", "type", "types", "text"}) &&
                        !feature.hasWord(kNotClassWords) && !feature.hasWord({"file", "keypoint", "attribute"}) &&
                        (ofObjects || !isSingle(feature));
      return namesClasses(feature) ? 2 + int{ofObjects} : int{weak};
    };
    if (!classesKnown || layout_.objectPrefixes.empty()) {
      assign(Role::ObjectId, [&](const SampledFeature& feature) { return isWhole(feature) ? classScore(feature) : 0; });
      assign(Role::ObjectText,
             [&](const SampledFeature& feature) { return isText(feature) ? classScore(feature) : 0; });
    }
    assign(Role::ObjectArea, [&](const SampledFeature& feature) {
      return feature.hasWord({"area", "areas"}) && feature.isNumeric() && perObject(feature) == 1;
    });
    assign(Role::ObjectCount, [&](const SampledFeature& feature) { return countsObjects(feature); });
  }

  bool countsObjects(const SampledFeature& feature) const {
    const SampledFeature* boxes = sampled(layout_.boxKeys[0]);
    if (!boxes || !feature.hasWord({"num", "number", "count", "n", "nb", "nobj"}) || !isSingle(feature) ||
        feature.hasWord({"keypoint", "keypoints", "densepose", "class", "classes", "channels"})) {
      return false;
    }
    return feature.mostly(
        [&](Place place, const Occurrence& each) {
          const std::size_t count = boxes->at(place) ? boxes->at(place)->count * layout_.boxKeys.size() / 4 : 0;
          return !each.numbers.empty() && each.numbers[0] == static_cast<double>(count);
        },
        0.9);
  }

  void findImageLabels() {
    const auto ofImage = [&](const SampledFeature& feature) {
      const auto under = [&](const std::string& prefix) { return feature.key.starts_with(prefix); };
      return namesClasses(feature) && !feature.inLists && std::ranges::none_of(layout_.objectPrefixes, under) &&
             !feature.hasWord({"object", "objects", "bbox", "segmentation", "hot", "onehot"});
    };
    // A long list of zeros and ones is one-hot, and its values are no class ids.
    const auto holdsIds = [](Place, const Occurrence& each) {
      return each.count == 1 || (each.count <= 100 && std::ranges::count(each.numbers, 0) < 2 &&
                                 std::ranges::any_of(each.numbers, [](double id) { return id > 1; }));
    };
    assign(Role::LabelId, [&](const SampledFeature& feature) {
      return ofImage(feature) && feature.kind() == FeatureKind::Int64 && feature.mostly(holdsIds, 0.8);
    });
    assign(Role::LabelText, [&](const SampledFeature& feature) {
      return ofImage(feature) && isText(feature) && !namesImageFiles(feature);
    });
  }

  void findMasks() {
    if (!sampled(layout_[Role::Image])) return;
    assign(Role::InstanceMasks, [&](const SampledFeature& feature) {
      return feature.hasWord({"mask", "masks"}) && isEncoded(feature) && perObject(feature) == 1 && !isSingle(feature);
    });
    assign(Role::ClassMask, [&](const SampledFeature& feature) {
      return feature.hasWord(kMaskWords) && !feature.hasWord({"object", "objects", "instance", "panoptic"}) &&
             ((isEncoded(feature) && isSingle(feature)) || fitsShape(feature));
    });
  }

  const FeatureSample& sample_;
  Layout layout_;
  std::vector<BoxOrder> orders_;  // those that the boxes might be in, if the layout does not say
  std::vector<std::string> guesses_;
};

const KnownLayout* matchKnownLayout(const FeatureSample& sample) {
  for (const KnownLayout& known : knownLayouts()) {
    if (std::ranges::all_of(known.requiredKeys, [&](const std::string& key) { return sample.find(key); }))
      return &known;
  }
  return nullptr;
}

/// Keeps keys that the sample merely missed, but not one that holds something other than its role needs.
void releaseMisfits(const FeatureSample& sample, Layout& layout) {
  for (const Role role : {Role::Filename, Role::ObjectText, Role::LabelText}) {
    const SampledFeature* feature = sample.find(layout[role]);
    if (feature && feature->isNumeric()) layout[role].clear();
  }
  for (const Role role : {Role::ObjectId, Role::LabelId}) {
    const SampledFeature* feature = sample.find(layout[role]);
    if (feature && feature->kind() == FeatureKind::Bytes) layout[role].clear();
  }
}

void pointOutAbsentKeys(const FeatureSample& sample, InferredLayout& inferred) {
  const Layout& layout = inferred.layout;
  std::vector<std::string> keys;
  for (const auto& [key, feature] : sample.features()) keys.push_back(key);
  for (const std::string& key :
       {layout[Role::Image], layout[Role::Volume], layout.hasBoxes() ? layout.boxKeys[0] : ""}) {
    if (key.empty() || sample.records() == 0 || sample.find(key)) continue;
    inferred.guesses.push_back(
        fmt::format("The layout names \"{}\", which no sampled record has{}", printable(key), suggestion(key, keys)));
  }
}

}  // namespace

InferredLayout inferLayout(const FeatureSample& sample, const TfdsMetadata* tfds) {
  if (sample.payloadKind() == PayloadKind::Other) return {};
  const KnownLayout* known = tfds ? nullptr : matchKnownLayout(sample);
  Layout start = tfds ? tfdsLayout(*tfds) : known ? known->layout : Layout();
  releaseMisfits(sample, start);
  LayoutInferrer inferrer(sample, std::move(start));
  if (known && known->orderUnknown) inferrer.doubtOrder();
  inferrer.findOpenRoles();
  InferredLayout inferred = inferrer.finish();
  if (!sample.find(inferred.layout[Role::Image]) && sample.records() > 0) inferred.layout[Role::Image].clear();
  return inferred;
}

InferredLayout adaptLayout(const FeatureSample& sample, const KnownLayout& known) {
  LayoutInferrer inferrer(sample, known.layout);
  if (known.orderUnknown) inferrer.doubtOrder();
  InferredLayout inferred = inferrer.finish();
  pointOutAbsentKeys(sample, inferred);
  return inferred;
}

InferredLayout completeLayout(const FeatureSample& sample, Layout layout) {
  if (layout.objectLists.empty()) layout.objectLists = inferObjectLists(sample, layout);
  if (layout.otherLists.empty()) layout.otherLists = inferOtherLists(sample, layout);
  InferredLayout inferred{std::move(layout)};
  pointOutAbsentKeys(sample, inferred);
  return inferred;
}

}  // namespace rl
