#include "core/tensor/features/siblings.h"

#include <algorithm>

namespace rl {
namespace {

using SiblingKeys = std::vector<std::string>;

/// "image" for "image/encoded"; the key itself unless its last part merely says that it is the data.
std::string subjectOf(const std::string& key) {
  const std::size_t end = key.find_last_of("/_");
  if (end == std::string::npos) return key;
  const std::string last = key.substr(end + 1);
  const bool generic = last == "value" || last == "encoded" || last == "data" || last == "raw" || last == "bytes";
  return generic ? key.substr(0, end) : key;
}

bool holdsIntegers(const TensorPlace& place, const std::string& key) {
  const FeatureView* feature = place.find(key);
  return feature && feature->kind() == FeatureKind::Int64 && feature->size() > 0;
}

SiblingKeys numberedKeys(const TensorPlace& place, const std::string& stem) {
  SiblingKeys keys;
  while (keys.size() < limits::kTensorRank && place.find(stem + std::to_string(keys.size())))
    keys.push_back(stem + std::to_string(keys.size()));
  return keys;
}

/// Lists called a shape, and then the ways to put single sizes together.
std::vector<SiblingKeys> sharedShapes(const TensorPlace& place) {
  std::vector<SiblingKeys> shapes;
  std::array<std::string, 4> sizes;
  auto& [depth, height, width, channels] = sizes;
  for (const auto& [key, feature] : place.example.features()) {
    if (feature.kind() != FeatureKind::Int64 || feature.size() > 6) continue;
    const std::vector<std::string> words = wordsOf(key);
    if (feature.size() > 1 && mentions(words, {"shape", "size", "dims", "dim"})) shapes.push_back({std::string(key)});
    if (feature.size() != 1) continue;
    const std::array named{mentions(words, {"depth", "d", "slices"}), mentions(words, {"height", "h", "rows"}),
                           mentions(words, {"width", "w", "cols", "columns"}),
                           mentions(words, {"channels", "channel", "c", "bands"})};
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (named[i] && (sizes[i].empty() || key.size() < sizes[i].size())) sizes[i] = key;
    }
  }
  if (height.empty() || width.empty()) return shapes;
  const bool depthIsChannels = !depth.empty() && channels.empty() && place.find(depth)->firstNumber() <= 4;
  for (SiblingKeys keys :
       {depthIsChannels ? SiblingKeys{height, width, depth} : SiblingKeys(sizes.begin(), sizes.end()),
        SiblingKeys{depth, height, width}, SiblingKeys{height, width}}) {
    std::erase(keys, "");
    shapes.push_back(std::move(keys));
  }
  return shapes;
}

}  // namespace

const FeatureView* TensorPlace::find(std::string_view key) const {
  const auto steps = step ? example.findList(key) : std::nullopt;
  return steps && *step < steps->size() ? steps->data() + *step : example.find(key);
}

Result<std::vector<std::int64_t>> TensorPlace::integers(const std::vector<std::string>& keys) const {
  std::vector<std::int64_t> all;
  IntValues values;
  for (const std::string& key : keys) {
    const FeatureView* feature = find(key);
    if (!feature) return fail("the record lacks \"{}\"", printable(key));
    if (feature->kind() != FeatureKind::Int64 && feature->size() > 0)
      return fail("\"{}\" is {}, not int64", printable(key), kFeatureKindNames[feature->kind()]);
    feature->readInts(values);
    all.insert(all.end(), values.begin(), values.end());
  }
  return all;
}

std::optional<DType> siblingDType(const TensorPlace& place, const std::string& key) {
  const std::string subject = subjectOf(key);
  for (const std::string& name : {subject + "/dtype", subject + "_dtype"}) {
    const FeatureView* feature = place.find(name);
    const auto dtype = kDTypeNames.parse(feature ? feature->firstBytes().value_or("") : "");
    if (dtype) return *dtype;
  }
  return std::nullopt;
}

std::vector<std::string> siblingRowLengthKeys(const TensorPlace& place, const std::string& key) {
  constexpr std::string_view kValues = "ragged_flat_values";
  if (!key.ends_with(kValues)) return {};
  return numberedKeys(place, key.substr(0, key.size() - kValues.size()) + "ragged_row_lengths_");
}

std::vector<std::string> siblingShapeKeys(const TensorPlace& place, const std::string& key, std::int64_t count,
                                          std::span<const std::int64_t> widths) {
  const std::string subject = subjectOf(key);
  for (const std::string& name : {subject + "/shape", subject + "_shape"}) {
    if (holdsIntegers(place, name)) return {name};
  }
  if (SiblingKeys keys = numberedKeys(place, subject + "/shape/dim"); !keys.empty()) return keys;
  for (SiblingKeys& keys : sharedShapes(place)) {
    const std::int64_t values = countValues(place.integers(keys).value_or(Shape()), DType::UInt8).value_or(0);
    const auto fits = [&](std::int64_t width) { return values * width == count; };
    if (values > 1 && std::ranges::count(keys, key) == 0 && std::ranges::any_of(widths, fits)) return std::move(keys);
  }
  return {};
}

}  // namespace rl
