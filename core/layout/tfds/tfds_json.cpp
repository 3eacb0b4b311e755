#include "core/layout/tfds/tfds_json.h"

#include <algorithm>

#include "core/base/limits.h"

namespace rl::tfds_json {
namespace {

using VisitLeaf = std::function<void(const TfdsFeature&, Json&)>;

void describeLeaf(Json& node, Json& content, TfdsFeature& feature) {
  using enum TfdsFeature::Kind;
  const std::string type = typeOf(node);
  feature.kind = type == "Image"         ? Image
                 : type == "ClassLabel"  ? ClassLabel
                 : type == "BBoxFeature" ? Box
                 : type == "Text"        ? Text
                                         : Other;
  feature.labelsFile += kTfdsLabelsEnding;
  feature.boxFormat = textOf(content, {"bboxFormat", "bbox_format"});
  Json* shape = memberOf(content, {"shape"});
  if (shape && shape->is_object()) shape = memberOf(*shape, {"dimensions"});
  if (shape && shape->is_array()) std::ranges::transform(*shape, std::back_inserter(feature.shape), integerOf);
  if (const auto dtype = kDTypeNames.parse(textOf(content, {"dtype"})); dtype && type == "Tensor")
    feature.dtype = *dtype;
  feature.encoding = lowerAscii(textOf(content, {"encoding"}));
}

void walk(Json& node, TfdsFeature place, int depth, const VisitLeaf& visit) {
  Json* content = contentOf(node);
  if (!content || depth > limits::kNesting) return;
  if (Json* element = elementOf(node)) {
    if (place.sequenceKey.empty()) place.sequenceKey = place.key;
    ++place.sequenceDepth;
    return walk(*element, place, depth + 1, visit);
  }
  Json* children = childrenOf(node);
  if (!children) {
    describeLeaf(node, *content, place);
    return visit(place, node);
  }
  for (auto&& [name, child] : children->items()) {
    TfdsFeature inner = place;
    std::string fileName = name;
    std::ranges::replace(fileName, '/', '.');
    inner.key = place.key.empty() ? name : place.key + '/' + name;
    inner.labelsFile = place.key.empty() ? fileName : place.labelsFile + '-' + fileName;
    walk(child, inner, depth + 1, visit);
  }
}

}  // namespace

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

std::int64_t integerOf(const Json& value) {
  return value.is_string() ? parseInt(value.get<std::string>()).value_or(-1) : intFromJson(value).value_or(-1);
}

std::string typeOf(Json& node) {
  const std::string className = textOf(node, {"pythonClassName", "type"});
  return className.substr(className.rfind('.') + 1);
}

Json* contentOf(Json& node) {
  Json* content = memberOf(node, {"featuresDict", "sequence", "image", "classLabel", "boundingBox", "tensor", "text",
                                  "audio", "video", "translation", "content", "jsonFeature"});
  if (Json* wrapped = content ? memberOf(*content, {"json"}) : nullptr; wrapped && node.contains("jsonFeature"))
    content = wrapped;
  if (content && content->is_string()) {
    if (auto unpacked = parseJson(content->get<std::string>())) *content = std::move(*unpacked);
  }
  return content;
}

void packJsonFeatures(Json& node) {
  if (!node.is_structured()) return;
  for (Json& inner : node) packJsonFeatures(inner);
  Json* wrapper = memberOf(node, {"jsonFeature"});
  if (Json* json = wrapper ? memberOf(*wrapper, {"json"}) : nullptr; json && json->is_object()) *json = dumpJson(*json);
}

Json* childrenOf(Json& node) {
  Json* content = typeOf(node) == "FeaturesDict" ? contentOf(node) : nullptr;
  if (!content || !content->is_object()) return nullptr;
  Json* children = memberOf(*content, {"features"});
  // In the old dialect the children stand right here, and one of them may be called "features".
  return children && children->is_object() && textOf(*children, {"type"}).empty() ? children : content;
}

Json* elementOf(Json& node) {
  const std::string type = typeOf(node);
  Json* content = type == "Sequence" || type == "Dataset" ? contentOf(node) : nullptr;
  return content ? memberOf(*content, {"feature"}) : nullptr;
}

void forEachLeaf(Json& root, const VisitLeaf& visit) {
  walk(root, {}, 0, visit);
}

}  // namespace rl::tfds_json
