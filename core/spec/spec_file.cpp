#include "core/spec/spec_file.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/example/value_text.h"
#include "core/io/output_file.h"

namespace rl {
namespace {

constexpr std::int64_t kSpecVersion = 1;
constexpr std::uint64_t kSpecFileBytes = 16 << 20;

enum class SplitsDtype { Int32, Int64 };
constexpr EnumNames<SplitsDtype, 2> kSplitsDtypeNames{{"int32", "int64"}};

Result<FeatureKind> dtypeNamed(const std::string& name) {
  for (const FeatureKind kind : {FeatureKind::Bytes, FeatureKind::Float, FeatureKind::Int64}) {
    if (name == kSpecDtypeNames[kind] || name == kFeatureKindNames[kind]) return kind;
  }
  return fail("\"{}\" is not one of string, float32, int64, which are all that a record can hold", printable(name));
}

/// The values of a field that is one value, a list, or nested lists.
void collectLeaves(const Json& json, std::vector<const Json*>& leaves) {
  if (!json.is_array()) return leaves.push_back(&json);
  for (const Json& element : json) collectLeaves(element, leaves);
}

template <typename Read>
auto readLeaves(JsonFields& fields, const std::string& name, Read read) {
  using Value = typename std::invoke_result_t<Read, const Json&>::value_type;
  std::vector<const Json*> leaves;
  if (const Json* json = fields.find(name)) collectLeaves(*json, leaves);
  std::vector<Value> values;
  for (const Json* leaf : leaves) values.push_back(fields.take(name, read(*leaf)).value_or(Value()));
  return values;
}

IntValues readSizes(JsonFields& fields, const std::string& name) {
  return readLeaves(fields, name, [](const Json& size) { return size.is_null() ? -1 : intFromJson(size); });
}

FeatureValues readDefault(JsonFields& fields, FeatureKind dtype) {
  if (!fields.find("default")) return {};
  if (dtype == FeatureKind::Bytes) return readLeaves(fields, "default", bytesFromJson);
  if (dtype == FeatureKind::Float) return readLeaves(fields, "default", floatFromJson);
  return readLeaves(fields, "default", intFromJson);
}

Result<Partition> partitionFromJson(const Json& json) {
  if (!json.is_object() || json.size() != 1)
    return fail("expected one partition such as {{\"row_lengths\": \"key\"}}, not {}", printable(dumpJson(json), 60));
  Partition partition;
  const std::string& name = json.begin().key();
  RL_ASSIGN(partition.kind, kPartitionNames.parse(name == "value_row_ids" ? "value_rowids" : name));
  if (partition.isUniform()) {
    RL_ASSIGN(partition.length, intFromJson(json.front()));
  } else {
    RL_ASSIGN(partition.key, bytesFromJson(json.front()));
  }
  return partition;
}

void readFieldsOfKind(JsonFields& fields, FeatureSpec& feature) {
  if (feature.hasShape()) {
    feature.shape = readSizes(fields, "shape");
    feature.defaultValue = readDefault(fields, feature.dtype);
  }
  if (feature.kind == SpecKind::FixedSequence)
    feature.allowMissing = fields.boolean("allow_missing").value_or(!feature.inLists);
  if (feature.kind == SpecKind::Ragged) {
    feature.valueKey = fields.bytes("value_key").value_or("");
    for (const Json* partition : fields.elements("partitions"))
      feature.partitions.push_back(fields.take("partitions", partitionFromJson(*partition)).value_or(Partition()));
    feature.longSplits = fields.choice("row_splits_dtype", kSplitsDtypeNames) == SplitsDtype::Int64;
    feature.validate = fields.boolean("validate").value_or(false);
  }
  if (feature.kind == SpecKind::Sparse) {
    for (const char* name : {"index_key", "size"}) fields.requirePresent(name);
    feature.indexKeys = readLeaves(fields, "index_key", bytesFromJson);
    feature.valueKey = fields.requiredBytes("value_key");
    feature.shape = readSizes(fields, "size");
    feature.alreadySorted = fields.boolean("already_sorted").value_or(false);
  }
}

Result<FeatureSpec> featureSpecFromJson(const std::string& name, bool inLists, const Json& json) {
  JsonFields fields(json);
  FeatureSpec feature{.name = fields.bytes("name").value_or(name), .inLists = inLists};
  for (const char* required : {"kind", "dtype"}) {
    if (json.is_object() && !fields.find(required)) return fail("\"{}\" is missing", required);
  }
  feature.kind = fields.choice("kind", kSpecKindNames).value_or(feature.kind);
  feature.dtype = fields.take("dtype", dtypeNamed(fields.requiredBytes("dtype"))).value_or(feature.dtype);
  feature.reason = fields.bytes("reason").value_or("");
  readFieldsOfKind(fields, feature);
  RL_TRY(fields.finish());
  return feature;
}

Json exactBytes(std::string_view bytes) {
  return bytesToJson(bytes, true);
}

Json featureSpecToJson(const FeatureSpec& feature) {
  Json json = {{"kind", kSpecKindNames[feature.kind]}, {"dtype", kSpecDtypeNames[feature.dtype]}};
  if (!isUtf8(feature.name)) json["name"] = exactBytes(feature.name);
  if (feature.hasShape()) json["shape"] = feature.shape;
  if (feature.hasDefault()) json["default"] = valuesToJson(feature.defaultValue).front();
  if (feature.kind == SpecKind::FixedSequence && feature.inLists) json["allow_missing"] = feature.allowMissing;
  if (feature.kind == SpecKind::Ragged) {
    if (!feature.valueKey.empty()) json["value_key"] = exactBytes(feature.valueKey);
    for (const Partition& partition : feature.partitions) {
      json["partitions"].emplace_back()[std::string(kPartitionNames[partition.kind])] =
          partition.isUniform() ? Json(partition.length) : exactBytes(partition.key);
    }
    if (feature.longSplits) json["row_splits_dtype"] = "int64";
    if (feature.validate) json["validate"] = true;
  }
  if (feature.kind == SpecKind::Sparse) {
    json["index_key"] = valuesToJson(feature.indexKeys).front();
    json["value_key"] = exactBytes(feature.valueKey);
    json["size"] = feature.shape;
    if (feature.alreadySorted) json["already_sorted"] = true;
  }
  if (!feature.reason.empty()) json["reason"] = feature.reason;
  return json;
}

/// On one line, with a space after each comma and colon.
std::string spacedJson(const Json& json) {
  if (!json.is_structured()) return dumpJson(json);
  std::vector<std::string> parts;
  for (const auto& [name, value] : json.items())
    parts.push_back((json.is_object() ? dumpJson(name) + ": " : "") + spacedJson(value));
  return json.is_object() ? fmt::format("{{{}}}", join(parts, ", ")) : fmt::format("[{}]", join(parts, ", "));
}

std::string sectionToText(const Spec& spec, bool inLists) {
  std::vector<std::string> lines;
  for (const FeatureSpec& feature : spec.features) {
    if (feature.inLists != inLists) continue;
    const std::string label = isUtf8(feature.name) ? feature.name : printable(feature.name, std::string::npos);
    lines.push_back(fmt::format("  {}: {}", dumpJson(label), spacedJson(featureSpecToJson(feature))));
  }
  return lines.empty() ? "{}" : fmt::format("{{\n{}\n}}", join(lines, ",\n"));
}

}  // namespace

Result<Spec> specFromJson(const Json& json) {
  JsonFields fields(json);
  fields.requireVersion(kSpecVersion);
  const std::array sections{fields.find("features"), fields.find("sequence_features")};
  RL_TRY(fields.finish());
  Spec spec{.sequence = sections[1] != nullptr};
  for (const bool inLists : {false, true}) {
    const Json* section = sections[inLists ? 1 : 0];
    if (!section) continue;
    if (!section->is_object())
      return fail("\"{}\": expected names and their features in braces", inLists ? "sequence_features" : "features");
    for (const auto& [name, value] : section->items()) {
      Result<FeatureSpec> feature = featureSpecFromJson(name, inLists, value);
      if (!feature) return failIn(fmt::format("feature \"{}\"", printable(name)), feature.error());
      spec.features.push_back(std::move(*feature));
    }
  }
  RL_TRY(checkSpec(spec));
  return spec;
}

std::string specToText(const Spec& spec) {
  return fmt::format("{{\"version\": {}, \"features\": {}{}}}", kSpecVersion, sectionToText(spec, false),
                     spec.sequence ? ", \"sequence_features\": " + sectionToText(spec, true) : "");
}

Result<Spec> loadSpec(const Location& path) {
  RL_ASSIGN(const std::string bytes, readFile(path, kSpecFileBytes));
  return inFile(path, decodeText(bytes).and_then(parseJson).and_then(specFromJson));
}

Result<> saveSpec(const Spec& spec, const Location& path, const Dataset& dataset) {
  RL_TRY(checkSpec(spec));
  RL_TRY(dataset.checkNotSource(path));
  const Location name = path.filename();
  const auto isBeside = [folder = resolvedPath(path).parent()](const Shard& shard) {
    return resolvedPath(shard.path.parent()) == folder;
  };
  if ((name == kTfdsFeaturesFile || name == kTfdsInfoFile) && std::ranges::any_of(dataset.shards, isBeside))
    return failAt(path, ErrorCode::OutputRefused,
                  "beside the records, that name is for TFDS's metadata; choose another");
  return replaceFile(path, specToText(spec) + '\n');
}

}  // namespace rl
