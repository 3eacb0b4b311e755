#include "core/layout/tfds.h"

#include <algorithm>
#include <functional>

#include <nlohmann/json.hpp>

#include "core/base/limits.h"

namespace rl {
namespace {

Json* memberOf(Json& object, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (object.is_object() && object.contains(name)) return &object[name];
  }
  return nullptr;
}

std::string textOf(Json& object, std::initializer_list<const char*> names) {
  const Json* value = memberOf(object, names);
  return value && value->is_string() ? value->get<std::string>() : "";
}

/// The current dialect writes integers as strings, and the old one writes null for an unknown size.
std::vector<std::int64_t> integersOf(const Json* list) {
  std::vector<std::int64_t> integers;
  if (!list || !list->is_array()) return integers;
  for (const Json& value : *list) {
    integers.push_back(value.is_string() ? parseInt(value.get<std::string>()).value_or(-1)
                                         : intFromJson(value).value_or(-1));
  }
  return integers;
}

/// Calls `visit` on each leaf of features.json with its description, which it may change.
class FeatureWalker {
 public:
  using Visit = std::function<void(const TfdsFeature&, Json& content)>;
  explicit FeatureWalker(Visit visit) : visit_(std::move(visit)) {}

  void walk(Json& node, const TfdsFeature& place, int depth) const {
    Json* content = memberOf(node, {"featuresDict", "sequence", "image", "classLabel", "boundingBox", "tensor", "text",
                                    "content", "jsonFeature"});
    if (!content || depth > limits::kNesting) return;
    const std::string className = textOf(node, {"pythonClassName", "type"});
    const std::string type = className.substr(className.rfind('.') + 1);
    Json* wrapped = content->is_string() ? content : memberOf(*content, {"json"});
    if (!wrapped || !wrapped->is_string()) return walkContent(type, *content, place, depth);
    if (auto inner = parseJson(wrapped->get<std::string>())) {
      const Json before = *inner;
      walkContent(type, *inner, place, depth);
      if (*inner != before) *wrapped = dumpJson(*inner);
    }
  }

 private:
  void walkContent(const std::string& type, Json& content, TfdsFeature place, int depth) const {
    if (type == "FeaturesDict") return walkChildren(content, place, depth);
    if (Json* inner = type == "Sequence" || type == "Dataset" ? memberOf(content, {"feature"}) : nullptr) {
      if (place.sequenceKey.empty()) place.sequenceKey = place.key;
      ++place.sequenceDepth;
      return walk(*inner, place, depth + 1);
    }
    using enum TfdsFeature::Kind;
    place.kind = type == "Image" ? Image : type == "ClassLabel" ? ClassLabel : type == "BBoxFeature" ? Box : Other;
    place.labelsFile += ".labels.txt";
    place.boxFormat = textOf(content, {"bboxFormat", "bbox_format"});
    Json* shape = memberOf(content, {"shape"});
    place.shape = integersOf(shape && shape->is_object() ? memberOf(*shape, {"dimensions"}) : shape);
    if (const auto dtype = kDTypeNames.parse(textOf(content, {"dtype"})); dtype && type == "Tensor")
      place.dtype = *dtype;
    place.encoding = lowerAscii(textOf(content, {"encoding"}));
    visit_(place, content);
  }

  void walkChildren(Json& content, const TfdsFeature& place, int depth) const {
    Json* children = memberOf(content, {"features"});
    // In the old dialect the children stand right here, and one of them may be called "features".
    if (!children || !textOf(*children, {"type"}).empty()) children = &content;
    if (!children->is_object()) return;
    for (auto&& [name, child] : children->items()) {
      TfdsFeature inner = place;
      std::string fileName = name;
      std::ranges::replace(fileName, '/', '.');
      inner.key = place.key.empty() ? name : place.key + '/' + name;
      inner.labelsFile = place.key.empty() ? fileName : place.labelsFile + '-' + fileName;
      walk(child, inner, depth + 1);
    }
  }

  Visit visit_;
};

Result<Json> readOptionalJson(const fs::path& path) {
  if (!isFile(path)) return Json::object();
  RL_ASSIGN(const std::string text, readTextFile(path));
  auto json = parseJson(text);
  if (!json) return failIn(displayPath(path), json.error());
  return json;
}

/// The first feature of that kind in that sequence, or the one with the usual name.
const TfdsFeature* pickFeature(const TfdsMetadata& metadata, TfdsFeature::Kind kind,
                               std::optional<std::string_view> sequenceKey, std::string_view usualKey) {
  const TfdsFeature* picked = nullptr;
  for (const TfdsFeature& feature : metadata.features) {
    if (feature.kind != kind || feature.sequenceKey != sequenceKey.value_or(feature.sequenceKey)) continue;
    if (!picked || feature.key == usualKey) picked = &feature;
  }
  return picked;
}

/// Nothing for what is no more than a plain list.
std::optional<TensorFormat> tensorFormatOf(const TfdsFeature& feature) {
  if (!feature.dtype) return std::nullopt;
  TensorFormat format{feature.key,
                      feature.encoding == "bytes"  ? TensorEncoding::Raw
                      : feature.encoding == "zlib" ? TensorEncoding::Zlib
                                                   : TensorEncoding::List,
                      feature.dtype};
  if (format.encoding == TensorEncoding::List && feature.shape.size() + feature.sequenceDepth < 2) return std::nullopt;
  const auto unknown = std::ranges::count(feature.shape, kUnknownSize);
  if (unknown > 1) {
    format.key += "/value";
    format.shapeKeys = {feature.key + "/shape"};
  } else if (feature.sequenceDepth == 0 || unknown == 0) {
    format.shape = feature.shape;
    if (feature.sequenceDepth > 0) format.shape.insert(format.shape.begin(), kUnknownSize);
  }
  for (int level = 0; level + 1 < feature.sequenceDepth; ++level)
    format.rowLengthKeys.push_back(fmt::format("{}/ragged_row_lengths_{}", format.key, level));
  if (feature.sequenceDepth > 1) format.key += "/ragged_flat_values";
  return format;
}

}  // namespace

const TfdsFeature* TfdsMetadata::find(std::string_view key) const {
  const auto found = std::ranges::find(features, key, &TfdsFeature::key);
  return found == features.end() ? nullptr : &*found;
}

Result<TfdsMetadata> readTfdsMetadata(const fs::path& folder) {
  TfdsMetadata metadata{folder};
  RL_ASSIGN(Json features, readOptionalJson(folder / kTfdsFeaturesFile));
  FeatureWalker([&](const TfdsFeature& feature, Json&) { metadata.features.push_back(feature); }).walk(features, {}, 0);
  RL_ASSIGN(Json info, readOptionalJson(folder / kTfdsInfoFile));
  if (Json* splits = memberOf(info, {"splits"}); splits && splits->is_array()) {
    for (Json& split : *splits)
      metadata.shardLengths[textOf(split, {"name"})] = integersOf(memberOf(split, {"shardLengths"}));
  }
  return metadata;
}

Layout tfdsLayout(const TfdsMetadata& metadata) {
  using enum TfdsFeature::Kind;
  Layout layout{.name = "tfds"};
  for (const TfdsFeature& feature : metadata.features) {
    if (auto format = tensorFormatOf(feature)) layout.tensors.push_back(std::move(*format));
  }
  // Masks are Images too, so the choice among several is left to the rules for any dataset.
  if (const TfdsFeature* image = metadata.find("image"); image && image->kind == Image) {
    layout[Role::Image] = image->key;
  } else if (image && !layout.hasTensorFormat(image->key) && (image->shape.size() == 2 || image->shape.size() == 3) &&
             image->shape[0] > 0 && image->shape[1] > 0) {
    const std::vector<double> sizes(image->shape.begin(), image->shape.end());
    layout.rawShape = combineShape({}, 0, 0, 0, sizes);
  }
  if (const TfdsFeature* label = pickFeature(metadata, ClassLabel, "", "label")) {
    layout[Role::LabelId] = label->key;
  } else if (const TfdsFeature* labels = metadata.find("labels"); labels && labels->kind == ClassLabel) {
    layout[Role::LabelId] = labels->key;
  }
  const TfdsFeature* box = pickFeature(metadata, Box, std::nullopt, "objects/bbox");
  if (!box) return layout;
  layout.boxKeys = {box->key};
  const std::string format = lowerAscii(box->boxFormat);
  layout.boxOrder = kBoxOrderNames.parse(format.substr(format.rfind('_') + 1)).value_or(BoxOrder::Yxyx);
  if (box->sequenceKey.empty() || box->sequenceKey == box->key) return layout;
  layout.objectPrefixes = {box->sequenceKey + '/'};
  if (const TfdsFeature* label = pickFeature(metadata, ClassLabel, box->sequenceKey, box->sequenceKey + "/label")) {
    layout[Role::ObjectId] = label->key;
  }
  return layout;
}

Result<std::string> withClassCounts(std::string_view featuresJson,
                                    const std::map<std::string, std::size_t>& countByFile) {
  RL_ASSIGN(Json features, parseJson(featuresJson));
  FeatureWalker([&](const TfdsFeature& feature, Json& content) {
    const auto count = countByFile.find(feature.labelsFile);
    Json* stored = memberOf(content, {"numClasses", "num_classes"});
    if (count == countByFile.end() || !stored) return;
    *stored = stored->is_string() ? Json(std::to_string(count->second)) : Json(count->second);
  }).walk(features, {}, 0);
  return dumpJson(features, 4);
}

Result<std::string> withSplits(std::string_view infoJson, const std::map<std::string, TfdsSplit>& splits) {
  RL_ASSIGN(Json info, parseJson(infoJson));
  Json* before = memberOf(info, {"splits"});
  if (!before || !before->is_array() || before->empty() || !before->front().is_object())
    return fail("it lists no splits");
  Json after = Json::array();
  for (const auto& [name, split] : splits) {
    const auto same =
        std::ranges::find_if(*before, [&name = name](Json& old) { return textOf(old, {"name"}) == name; });
    Json entry = same != before->end() ? *same : before->front();
    entry.erase("statistics");  // of records that may be gone
    if (entry.contains("numShards")) entry["numShards"] = std::to_string(split.shardLengths.size());
    entry["name"] = name;
    entry["numBytes"] = std::to_string(split.payloadBytes);
    entry["shardLengths"] = Json::array();
    for (const std::uint64_t length : split.shardLengths) entry["shardLengths"].push_back(std::to_string(length));
    after.push_back(std::move(entry));
  }
  *before = std::move(after);
  return dumpJson(info, 2);
}

}  // namespace rl
