#include "core/layout/layout.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace rl {
namespace {

constexpr std::int64_t kLayoutVersion = 2;

Json keysToJson(const std::vector<std::string>& keys) {
  Json json = Json::array();
  for (const std::string& key : keys) json.push_back(bytesToJson(key, /*withBase64=*/true));
  return json;
}

Result<> readRoleKeys(const Json& json, Layout& layout) {
  JsonFields fields(json);
  for (std::size_t role = 0; role < kRoleCount; ++role) {
    layout.keys[role] = fields.bytes(std::string(kRoleNames.names[role])).value_or("");
  }
  return fields.finish();
}

Result<> readBoxFormat(const Json& json, Layout& layout) {
  JsonFields fields(json);
  layout.boxKeys = fields.strings("keys");
  layout.boxOrder = fields.choice("order", kBoxOrderNames).value_or(BoxOrder::Xyxy);
  layout.boxUnits = fields.choice("units", kBoxUnitNames).value_or(BoxUnits::Fractions);
  RL_TRY(fields.finish());
  if (layout.boxKeys.size() != 1 && layout.boxKeys.size() != 4) return fail("\"keys\" must list one key or four");
  return {};
}

Result<> readRawShape(const Json& json, Layout& layout) {
  JsonFields fields(json);
  RawShape& shape = layout.rawShape;
  shape = {fields.integer("height").value_or(0), fields.integer("width").value_or(0),
           fields.integer("channels").value_or(0), fields.boolean("channels_first").value_or(false),
           fields.boolean("bgr").value_or(false)};
  if (std::min({shape.height, shape.width, shape.channels}) < 0) fields.reject("sizes cannot be negative");
  return fields.finish();
}

Result<ObjectList> readObjectList(const Json& json) {
  constexpr std::int64_t kMostPerObject = 1 << 20;
  JsonFields fields(json);
  ObjectList list{fields.requiredBytes("key"), fields.choice("type", kFeatureKindNames).value_or(FeatureKind::None)};
  const std::int64_t perObject = fields.integer("per_object").value_or(1);
  if (perObject < 1 || perObject > kMostPerObject) fields.reject("\"per_object\" must be from 1 to 1,048,576");
  list.perObject = static_cast<std::size_t>(perObject);
  RL_TRY(fields.finish());
  if (list.kind == FeatureKind::None) return fail("\"type\" must be bytes, float or int64");
  return list;
}

Json tensorFormatToJson(const TensorFormat& format) {
  Json json = {{"key", bytesToJson(format.key, /*withBase64=*/true)}};
  if (format.encoding != TensorEncoding::Auto) json["encoding"] = kTensorEncodingNames[format.encoding];
  if (format.dtype) json["dtype"] = kDTypeNames[*format.dtype];
  if (format.order != ByteOrder::Little) json["byte_order"] = kByteOrderNames[format.order];
  if (!format.shape.empty()) json["shape"] = format.shape;
  if (!format.shapeKeys.empty()) json["shape_keys"] = keysToJson(format.shapeKeys);
  if (!format.rowLengthKeys.empty()) json["row_length_keys"] = keysToJson(format.rowLengthKeys);
  if (format.channelsFirst) json["channels_first"] = true;
  if (format.guessed) json["guessed"] = true;
  return json;
}

Result<TensorFormat> tensorFormatFromJson(const Json& json) {
  JsonFields fields(json);
  TensorFormat format{fields.requiredBytes("key")};
  format.encoding = fields.choice("encoding", kTensorEncodingNames).value_or(TensorEncoding::Auto);
  format.dtype = fields.choice("dtype", kDTypeNames);
  format.order = fields.choice("byte_order", kByteOrderNames).value_or(ByteOrder::Little);
  for (const Json* size : fields.elements("shape")) {
    format.shape.push_back(fields.take("shape", intFromJson(*size)).value_or(0));
    if (format.shape.back() < kUnknownSize) fields.reject("\"shape\": sizes cannot be below -1");
  }
  format.shapeKeys = fields.strings("shape_keys");
  format.rowLengthKeys = fields.strings("row_length_keys");
  format.channelsFirst = fields.boolean("channels_first").value_or(false);
  format.guessed = fields.boolean("guessed").value_or(false);
  RL_TRY(fields.finish());
  return format;
}

}  // namespace

ExactBox toCorners(const StoredBox& stored, BoxOrder order) {
  const auto [a, b, c, d] = stored;
  switch (order) {
    case BoxOrder::Yxyx: return {b, a, d, c};
    case BoxOrder::Xywh: return {a, b, a + c, b + d};
    case BoxOrder::Yxhw: return {b, a, b + d, a + c};
    case BoxOrder::Cxcywh: return {a - c / 2, b - d / 2, a + c / 2, b + d / 2};
    case BoxOrder::Xxyy: return {a, c, b, d};
    default: return {a, b, c, d};
  }
}

StoredBox fromCorners(const ExactBox& box, BoxOrder order) {
  switch (order) {
    case BoxOrder::Yxyx: return {box.ymin, box.xmin, box.ymax, box.xmax};
    case BoxOrder::Xywh: return {box.xmin, box.ymin, box.width(), box.height()};
    case BoxOrder::Yxhw: return {box.ymin, box.xmin, box.height(), box.width()};
    case BoxOrder::Cxcywh: return {(box.xmin + box.xmax) / 2, (box.ymin + box.ymax) / 2, box.width(), box.height()};
    case BoxOrder::Xxyy: return {box.xmin, box.xmax, box.ymin, box.ymax};
    default: return {box.xmin, box.ymin, box.xmax, box.ymax};
  }
}

std::string_view describe(BoxOrder order) {
  constexpr EnumNames<BoxOrder, 6> kDescriptions{{"xmin, ymin, xmax, ymax", "ymin, xmin, ymax, xmax",
                                                  "x, y, width, height", "y, x, height, width",
                                                  "centre x, centre y, width, height", "xmin, xmax, ymin, ymax"}};
  return kDescriptions[order];
}

bool Layout::uses(std::string_view key) const {
  return std::ranges::find(keys, key) != keys.end() || std::ranges::find(boxKeys, key) != boxKeys.end();
}

bool Layout::hasTensorFormat(std::string_view key) const {
  return std::ranges::find(tensors, key, &TensorFormat::key) != tensors.end();
}

TensorFormat Layout::tensorFormat(std::string_view key) const {
  const auto found = std::ranges::find(tensors, key, &TensorFormat::key);
  return found == tensors.end() ? TensorFormat{std::string(key)} : *found;
}

void Layout::setTensorFormat(TensorFormat format) {
  const auto found = std::ranges::find(tensors, format.key, &TensorFormat::key);
  (found == tensors.end() ? tensors.emplace_back() : *found) = std::move(format);
}

bool Layout::isPerObject(std::string_view key) const {
  using enum Role;
  if (key.empty() || key == (*this)[ObjectCount] || key == (*this)[ObjectTime]) return false;
  return std::ranges::find(boxKeys, key) != boxKeys.end() ||
         std::ranges::any_of(
             std::array{ObjectId, ObjectText, ObjectArea, InstanceMasks, KeypointX, KeypointY, KeypointVisibility},
             [&](Role role) { return (*this)[role] == key; }) ||
         (std::ranges::any_of(objectPrefixes, [&](const std::string& prefix) { return key.starts_with(prefix); }) &&
          std::ranges::find(otherLists, key) == otherLists.end()) ||
         std::ranges::find(objectLists, key, &ObjectList::key) != objectLists.end();
}

Json layoutToJson(const Layout& layout) {
  // Only "bgr" needs version 2, and earlier releases should go on reading the layouts without it.
  Json json = {{"version", layout.rawShape.bgr ? kLayoutVersion : 1}, {"name", layout.name}, {"keys", Json::object()}};
  for (std::size_t role = 0; role < kRoleCount; ++role) {
    if (layout.keys[role].empty()) continue;
    json["keys"][std::string(kRoleNames.names[role])] = bytesToJson(layout.keys[role], /*withBase64=*/true);
  }
  if (layout.hasBoxes()) {
    json["boxes"] = {{"keys", keysToJson(layout.boxKeys)},
                     {"order", kBoxOrderNames[layout.boxOrder]},
                     {"units", kBoxUnitNames[layout.boxUnits]}};
  }
  if (const RawShape& shape = layout.rawShape; shape != RawShape()) {
    json["raw"] = {{"height", shape.height},
                   {"width", shape.width},
                   {"channels", shape.channels},
                   {"channels_first", shape.channelsFirst}};
    if (shape.bgr) json["raw"]["bgr"] = true;
  }
  if (!layout.objectPrefixes.empty()) json["object_prefixes"] = keysToJson(layout.objectPrefixes);
  for (const ObjectList& list : layout.objectLists) {
    json["object_lists"].push_back({{"key", bytesToJson(list.key, /*withBase64=*/true)},
                                    {"type", kFeatureKindNames[list.kind]},
                                    {"per_object", list.perObject}});
  }
  if (!layout.otherLists.empty()) json["other_lists"] = keysToJson(layout.otherLists);
  if (!layout.classIdLists.empty()) json["class_id_lists"] = keysToJson(layout.classIdLists);
  for (const TensorFormat& format : layout.tensors) json["tensors"].push_back(tensorFormatToJson(format));
  json["first_class_id"] = layout.firstClassId;
  if (layout.frames) json["frames"] = true;
  return json;
}

Result<Layout> layoutFromJson(const Json& json) {
  Layout layout;
  JsonFields fields(json);
  fields.requireVersion(kLayoutVersion);
  const auto section = [&](const std::string& name, Result<> (*read)(const Json&, Layout&)) {
    if (const Json* value = fields.find(name)) fields.take(name, read(*value, layout).map([] { return true; }));
  };
  layout.name = fields.bytes("name").value_or("custom");
  section("keys", readRoleKeys);
  section("boxes", readBoxFormat);
  section("raw", readRawShape);
  layout.objectPrefixes = fields.strings("object_prefixes");
  for (const Json* element : fields.elements("object_lists")) {
    if (auto list = fields.take("object_lists", readObjectList(*element))) layout.objectLists.push_back(*list);
  }
  layout.otherLists = fields.strings("other_lists");
  layout.classIdLists = fields.strings("class_id_lists");
  for (const Json* element : fields.elements("tensors")) {
    if (auto format = fields.take("tensors", tensorFormatFromJson(*element))) layout.setTensorFormat(*format);
  }
  layout.firstClassId = fields.integer("first_class_id").value_or(0);
  layout.frames = fields.boolean("frames").value_or(false);
  RL_TRY(fields.finish());
  return layout;
}

}  // namespace rl
