#include "core/layout/tfds/tfds.h"

#include <algorithm>

#include <re2/re2.h>

#include "core/layout/tfds/tfds_json.h"

namespace rl {
namespace {

/// Replaces each `{VARIABLE}` that `values` has, and passes all else through `literal`.
std::string fillTemplate(std::string_view text, const std::map<std::string_view, std::string>& values,
                         const std::function<std::string(std::string_view)>& literal) {
  std::string filled;
  while (!text.empty()) {
    const std::string_view variable = text.substr(0, text.find('}') + 1);
    const auto value = values.find(variable);
    const std::size_t length = value != values.end() ? variable.size() : std::min(text.find('{', 1), text.size());
    filled += value != values.end() ? value->second : literal(text.substr(0, length));
    text.remove_prefix(length);
  }
  return filled;
}

/// An empty `split` stands for any.
std::optional<TfdsPlace> matchTemplate(const std::string& pathTemplate, const std::string& split,
                                       const Location& path) {
  const auto quoted = [](std::string_view text) { return RE2::QuoteMeta(std::string(text)); };
  RE2::Options options;
  options.set_log_errors(false);
  const RE2 pattern(fillTemplate(pathTemplate,
                                 {{"{DATASET}", "\\w+"},
                                  {"{SPLIT}", split.empty() ? "(?P<split>[\\w-]+)" : quoted(split)},
                                  {"{FILEFORMAT}", "(?:tfrecord|array_record)"},
                                  {"{SHARD_INDEX}", "(?P<index>\\d{1,9})"},
                                  {"{NUM_SHARDS}", "\\d+"},
                                  {"{SHARD_X_OF_Y}", "(?P<index>\\d{1,9})-of-\\d+"}},
                                 quoted),
                    options);
  if (!pattern.ok()) return std::nullopt;
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(pattern.NumberOfCapturingGroups()) + 1);
  const std::string& name = path.text();
  if (!pattern.Match(name, 0, name.size(), RE2::ANCHOR_BOTH, groups.data(), static_cast<int>(groups.size())))
    return std::nullopt;
  TfdsPlace place{split, 0, pathTemplate};
  for (const auto& [group, variable] : pattern.CapturingGroupNames()) {
    const std::string value(groups[group].data(), groups[group].size());
    if (variable == "split") place.split = value;
    if (variable == "index") place.index = static_cast<std::size_t>(parseInt(value).value_or(0));
  }
  return place.split.empty() ? std::nullopt : std::optional(place);
}

Result<Json> readOptionalJson(const Location& path) {
  if (!isFile(path)) return Json::object();
  RL_ASSIGN(const std::string text, readTextFile(path));
  return inFile(path, parseJson(text));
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

std::optional<TfdsPlace> TfdsMetadata::placeOf(const Location& path) const {
  for (const auto& [split, listed] : splits) {
    if (auto place = matchTemplate(listed.pathTemplate, split, path)) return place;
  }
  // A split without records has files, but cannot be listed.
  for (const auto& [split, listed] : splits) {
    if (auto place = matchTemplate(listed.pathTemplate, "", path)) return place;
  }
  return matchTemplate(std::string(kTfdsUsualTemplate), "", path);
}

Location TfdsMetadata::pathOf(const TfdsPlace& place, std::size_t shardCount) const {
  const std::size_t digits = std::max<std::size_t>(5, std::to_string(shardCount).size());
  const std::string index = fmt::format("{:0{}}", place.index, digits);
  const std::string count = fmt::format("{:0{}}", shardCount, digits);
  return fillTemplate(place.pathTemplate,
                      {{"{DATASET}", name},
                       {"{SPLIT}", place.split},
                       {"{FILEFORMAT}", fileFormat},
                       {"{SHARD_INDEX}", index},
                       {"{NUM_SHARDS}", count},
                       {"{SHARD_X_OF_Y}", index + "-of-" + count}},
                      [](std::string_view text) { return std::string(text); });
}

Result<TfdsMetadata> readTfdsMetadata(const Location& folder) {
  using namespace tfds_json;
  RL_ASSIGN(Json features, readOptionalJson(folder / kTfdsFeaturesFile));
  RL_ASSIGN(Json info, readOptionalJson(folder / kTfdsInfoFile));
  TfdsMetadata metadata{folder, textOf(info, {"name"})};
  if (textOf(info, {"fileFormat", "file_format"}) == "array_record") metadata.fileFormat = "array_record";
  forEachLeaf(features, [&](const TfdsFeature& feature, Json&) { metadata.features.push_back(feature); });
  Json* splits = memberOf(info, {"splits"});
  if (!splits || !splits->is_array()) return metadata;
  for (Json& listed : *splits) {
    TfdsSplit& split = metadata.splits[textOf(listed, {"name"})] = {textOf(listed, {"filepathTemplate"})};
    if (split.pathTemplate.empty()) split.pathTemplate = kTfdsUsualTemplate;
    if (const Json* lengths = memberOf(listed, {"shardLengths"}); lengths && lengths->is_array())
      std::ranges::transform(*lengths, std::back_inserter(split.shardLengths), integerOf);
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

}  // namespace rl
