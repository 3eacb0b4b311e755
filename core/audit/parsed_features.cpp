#include "core/audit/parsed_features.h"

namespace rl {
namespace {

using Length = ParsedFeature::Length;

/// By the trainer's own keys, since a layout gives no role to one that mostly holds the wrong type.
ParsedFeatures parsedByDetector(Profile profile) {
  using enum FeatureKind;
  ParsedFeatures parsed;
  const auto add = [&](std::initializer_list<const char*> keys, FeatureKind kind, Length length) {
    for (const char* key : keys) parsed[std::string("image/") + key] = {kind, length};
  };
  add({"encoded"}, Bytes, Length::Fixed);  // which image-missing requires
  add({"source_id"}, Bytes, Length::Fixed);
  add({"width", "height"}, Int64, Length::Fixed);
  add({"object/bbox/xmin", "object/bbox/ymin", "object/bbox/xmax", "object/bbox/ymax", "object/area"}, Float,
      Length::OneForEachObject);
  add({"object/class/label", "object/is_crowd"}, Int64, Length::OneForEachObject);
  add({"object/mask"}, None, Length::Any);
  if (profile != Profile::ObjectDetectionApi) return parsed;
  add({"format", "filename", "key/sha256"}, Bytes, Length::Fixed);
  add({"object/class/text"}, Bytes, Length::OneForEachObject);
  add({"object/difficult", "object/group_of"}, Int64, Length::OneForEachObject);
  add({"object/weight"}, Float, Length::OneForEachObject);
  add({"object/keypoint/x", "object/keypoint/y", "class/confidence"}, Float, Length::Any);
  add({"object/keypoint/visibility", "class/label", "neg_category_ids", "not_exhaustive_category_ids"}, Int64,
      Length::Any);
  add({"class/text"}, Bytes, Length::Any);
  return parsed;
}

FeatureKind storedKindOf(const TfdsFeature& feature) {
  switch (feature.kind) {
    case TfdsFeature::Kind::Image:
    case TfdsFeature::Kind::Text: return FeatureKind::Bytes;
    case TfdsFeature::Kind::ClassLabel: return FeatureKind::Int64;
    case TfdsFeature::Kind::Box: return FeatureKind::Float;
    case TfdsFeature::Kind::Other: break;
  }
  if (!feature.dtype || (!feature.encoding.empty() && feature.encoding != "none")) return FeatureKind::None;
  if (isInteger(*feature.dtype) || feature.dtype == DType::Bool) return FeatureKind::Int64;
  return isFloating(*feature.dtype) ? FeatureKind::Float : FeatureKind::None;
}

ParsedFeature parsedByTfds(const TfdsFeature& feature, const Layout& layout) {
  const FeatureKind kind = storedKindOf(feature);
  double count = feature.kind == TfdsFeature::Kind::Box ? 4 : 1;
  if (feature.dtype) {
    for (const std::int64_t size : feature.shape) count *= static_cast<double>(std::max<std::int64_t>(size, 0));
  }
  if (kind == FeatureKind::None || count == 0 || count > 1e9 || feature.sequenceDepth > 1) return {kind};
  if (feature.sequenceDepth == 0) return {kind, Length::Required, static_cast<std::size_t>(count)};
  return {kind, count == 1 && layout.isPerObject(feature.key) ? Length::OneForEachObject : Length::Any};
}

}  // namespace

ParsedFeatures featuresParsedBy(Profile profile, const Layout& layout, const TfdsMetadata* tfds) {
  if (trainsDetectors(profile) && usualProfile(layout) == Profile::ObjectDetectionApi) return parsedByDetector(profile);
  ParsedFeatures parsed;
  if (profile == Profile::Tfds && tfds) {
    for (const TfdsFeature& feature : tfds->features) parsed[feature.key] = parsedByTfds(feature, layout);
  }
  if (profile == Profile::Ultralytics) {  // what an export gives it
    for (const Role role : {Role::Image, Role::ObjectId, Role::ObjectText}) parsed[layout[role]] = {};
    for (const std::string& key : layout.boxKeys) parsed[key] = {};
  }
  return parsed;
}

}  // namespace rl
