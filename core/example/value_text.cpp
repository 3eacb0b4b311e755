#include "core/example/value_text.h"

#include <cmath>

#include <nlohmann/json.hpp>

namespace rl {
namespace {

constexpr double kTwoTo63 = 9223372036854775808.0;

bool isWhole(double value) {
  return value == std::trunc(value) && value >= -kTwoTo63 && value < kTwoTo63;
}

Result<> appendCast(FeatureValues& values, const std::string& value) {
  return appendParsed(values, value);
}

Result<> appendCast(FeatureValues& values, float value) {
  auto* ints = std::get_if<IntValues>(&values);
  if (!ints) return appendParsed(values, formatFloat(value));
  if (!isWhole(value)) return fail("{} is not a whole number", formatFloat(value));
  ints->push_back(static_cast<std::int64_t>(value));
  return {};
}

Result<> appendCast(FeatureValues& values, std::int64_t value) {
  return appendParsed(values, std::to_string(value));
}

template <typename Value>
Result<FeatureValues> listFromJson(const Json& json, Result<Value> (*convert)(const Json&)) {
  std::vector<Value> list;
  for (const Json& element : json.is_array() ? json : Json::array({json})) {
    RL_ASSIGN(list.emplace_back(), convert(element));
  }
  return list;
}

}  // namespace

std::string formatFloat(float value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "Infinity" : "-Infinity";
  return fmt::format("{}", value);
}

Result<> appendParsed(FeatureValues& values, std::string_view text) {
  if (auto* bytes = std::get_if<BytesValues>(&values)) {
    bytes->emplace_back(text);
    return {};
  }
  const auto whole = parseInt(trimmed(text));
  const auto number = parseDouble(trimmed(text));
  if (!number) return fail("\"{}\" is not a number", printable(text, 40));
  if (auto* ints = std::get_if<IntValues>(&values)) {
    constexpr double kExactInDouble = 9007199254740992.0;
    if (!whole && (!isWhole(*number) || std::abs(*number) >= kExactInDouble)) {
      return fail("{} is not a whole number of 64 bits", printable(text, 40));
    }
    ints->push_back(whole ? *whole : static_cast<std::int64_t>(*number));
  } else if (auto* floats = std::get_if<FloatValues>(&values)) {
    const auto value = static_cast<float>(*number);
    if (std::isinf(value) && !std::isinf(*number)) return fail("{} is too large for a float", printable(text, 40));
    if (whole && (!isWhole(value) || static_cast<std::int64_t>(value) != *whole) &&
        formatFloat(value) != trimmed(text)) {
      return fail("a 32-bit float cannot hold {} exactly", *whole);
    }
    floats->push_back(value);
  }
  return {};
}

Result<FeatureValues> castValues(const FeatureValues& values, FeatureKind kind) {
  if (kindOf(values) == kind) return values;
  FeatureValues cast = emptyValues(kind);
  Result<> outcome;
  visitList(values, [&](const auto& list) {
    for (auto value = list.begin(); outcome && value != list.end(); ++value) outcome = appendCast(cast, *value);
  });
  RL_TRY(outcome);
  return cast;
}

Json valuesToJson(const FeatureView& feature, bool withBase64) {
  if (feature.kind() == FeatureKind::None) return Json::object();
  Json list = Json::array();
  std::vector<std::string_view> bytes;
  feature.readBytes(bytes);
  for (const std::string_view value : bytes) list.push_back(bytesToJson(value, withBase64));
  FloatValues floats;
  feature.readFloats(floats);
  for (const float value : floats) list.push_back(floatToJson(value));
  IntValues ints;
  feature.readInts(ints);
  for (const std::int64_t value : ints) list.push_back(value);
  Json json = Json::object();
  json[std::string(kFeatureKindNames[feature.kind()])] = std::move(list);
  return json;
}

Json valuesToJson(const FeatureValues& values) {
  std::string storage;
  return valuesToJson(FeatureView::encode(values, storage), /*withBase64=*/true);
}

FeatureValues valuesFromJson(JsonFields& fields) {
  FeatureValues values;
  int given = 0;
  const auto read = [&](const std::string& name, auto convert) {
    if (const Json* json = fields.find(name)) {
      values = fields.take(name, listFromJson(*json, convert)).value_or(FeatureValues());
      ++given;
    }
  };
  read("bytes", bytesFromJson);
  read("float", floatFromJson);
  read("int64", intFromJson);
  if (given != 1) fields.reject("give exactly one of \"bytes\", \"float\" and \"int64\"");
  return values;
}

}  // namespace rl
