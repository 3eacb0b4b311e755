#include "core/example/compare.h"

#include <algorithm>
#include <map>

#include <xxhash.h>

#include "core/example/value_text.h"

namespace rl {
namespace {

constexpr std::size_t kValuesInChange = 8;

std::vector<std::string> wordValues(const FeatureView& feature, std::size_t from, std::size_t count) {
  std::vector<std::string> words;
  const auto add = [&](const auto& values, auto word) {
    for (std::size_t i = from; i < values.size() && i - from < count; ++i) words.push_back(word(values[i]));
  };
  std::vector<std::string_view> bytes;
  feature.readBytes(bytes);
  add(bytes, [](std::string_view value) {
    return isPlainText(value) ? fmt::format("\"{}\"", printable(value, 120)) : formatBytes(value.size());
  });
  FloatValues floats;
  feature.readFloats(floats);
  add(floats, formatFloat);
  IntValues ints;
  feature.readInts(ints);
  add(ints, [](std::int64_t value) { return std::to_string(value); });
  return words;
}

FeatureChange describeChange(std::string key, const FeatureView* before, const FeatureView* after) {
  // In a long list, the summaries start where the two part.
  std::size_t from = 0;
  if (before && after && std::max(before->size(), after->size()) > kValuesInChange) {
    const std::vector<std::string> ours = wordValues(*before, 0, before->size());
    const std::vector<std::string> theirs = wordValues(*after, 0, after->size());
    from = static_cast<std::size_t>(std::ranges::mismatch(ours, theirs).in1 - ours.begin());
    from = from < kValuesInChange ? 0 : from - 1;
  }
  const bool retyped = before && after && before->kind() != after->kind();
  const auto summary = [&](const FeatureView* feature) {
    if (!feature) return std::string();
    return (retyped ? fmt::format("{} ", kFeatureKindNames[feature->kind()]) : "") +
           summarizeValues(*feature, kValuesInChange, from);
  };
  return {std::move(key), summary(before), summary(after)};
}

/// Calls `visit` with every feature, and every step of every list as "key[step]".
template <typename Visit>
void forEachValue(const Example& example, Visit visit) {
  for (const auto& [key, feature] : example.features()) visit(std::string(key), feature);
  for (const auto& [key, steps] : example.lists()) {
    if (steps.empty()) visit(fmt::format("{}[]", key), FeatureView());
    for (std::size_t step = 0; step < steps.size(); ++step) visit(fmt::format("{}[{}]", key, step), steps[step]);
  }
}

}  // namespace

std::string summarizeValues(const FeatureView& feature, std::size_t maxValues, std::size_t from) {
  if (feature.size() == 0) return "empty";
  std::vector<std::string> words = wordValues(feature, from, maxValues);
  if (from > 0) words.insert(words.begin(), "…");
  if (feature.size() > from + maxValues) words.push_back(fmt::format("… ({})", countOf(feature.size(), "value")));
  return join(words, ", ");
}

std::vector<FeatureChange> compareExamples(const Example& before, const Example& after) {
  std::map<std::string, std::array<std::optional<FeatureView>, 2>> sides;
  forEachValue(before, [&](std::string key, const FeatureView& feature) { sides[std::move(key)][0] = feature; });
  forEachValue(after, [&](std::string key, const FeatureView& feature) { sides[std::move(key)][1] = feature; });
  std::vector<FeatureChange> changes;
  for (const auto& [key, pair] : sides) {
    if (pair[0] && pair[1] && pair[0]->sameValues(*pair[1])) continue;
    changes.push_back(describeChange(key, pair[0] ? &*pair[0] : nullptr, pair[1] ? &*pair[1] : nullptr));
  }
  return changes;
}

std::uint64_t hashOfMeaning(const Example& example) {
  std::uint64_t hash = 0;
  const auto mix = [&](const void* data, std::size_t size) { hash = XXH3_64bits_withSeed(data, size, hash + size); };
  std::vector<std::string_view> bytes;
  FloatValues floats;
  IntValues ints;
  forEachValue(example, [&](const std::string& key, const FeatureView& feature) {
    mix(key.data(), key.size());
    hash += static_cast<std::uint64_t>(feature.kind());
    feature.readBytes(bytes);
    feature.readFloats(floats);
    feature.readInts(ints);
    for (const std::string_view value : bytes) mix(value.data(), value.size());
    mix(floats.data(), floats.size() * sizeof(float));
    mix(ints.data(), ints.size() * sizeof(std::int64_t));
  });
  return hash;
}

std::uint64_t hashOfBytes(std::string_view bytes) {
  return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace rl
