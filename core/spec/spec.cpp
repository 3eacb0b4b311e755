#include "core/spec/spec.h"

#include <algorithm>
#include <map>
#include <set>

namespace rl {
namespace {

Result<> checkSizes(const FeatureSpec& feature, std::int64_t most) {
  const char* field = feature.kind == SpecKind::Sparse ? "size" : "shape";
  if (feature.shape.size() > limits::kSpecDimensions)
    return fail({ErrorCode::PastLimit}, "its {} has {} dimensions; the limit is {}", field, feature.shape.size(),
                limits::kSpecDimensions);
  if (std::ranges::any_of(feature.shape, [](std::int64_t size) { return size < 0; })) {
    return fail("every number of its {} must be known{}", field,
                feature.kind == SpecKind::Fixed ? "; for a first dimension that varies, make it fixed-sequence" : "");
  }
  if (const auto count = productOfSizes(feature.shape); !count || *count > most) {
    return fail({ErrorCode::PastLimit}, "the {} {} passes the limit of {} values", field, formatList(feature.shape),
                formatCount(static_cast<std::uint64_t>(most)));
  }
  return {};
}

Result<> checkDense(const FeatureSpec& feature) {
  RL_TRY(checkSizes(feature, limits::kSpecShape));
  const auto count = static_cast<std::size_t>(*productOfSizes(feature.shape));
  const std::size_t defaults = sizeOf(feature.defaultValue);
  if (feature.hasDefault() && kindOf(feature.defaultValue) != feature.dtype)
    return fail("its default is not of the type {}", kSpecDtypeNames[feature.dtype]);
  if (feature.kind == SpecKind::Fixed) {
    if (!feature.hasDefault() || defaults == count) return {};
    return fail("its default has {}, but the shape {} takes {}", countOf(defaults, "value"), formatList(feature.shape),
                formatCount(count));
  }
  if (count == 0) return fail("a step cannot have the empty shape {}", formatList(feature.shape));
  if (feature.inLists && feature.hasDefault()) return fail("a feature list cannot have a default");
  if (!feature.inLists && !feature.allowMissing)
    return fail("TensorFlow needs \"allow_missing\" for a fixed-sequence feature of an Example");
  if (feature.hasDefault() && defaults != 1)
    return fail("its default is the one value that pads a batch, but there are {}", formatCount(defaults));
  return {};
}

Result<> checkRagged(const FeatureSpec& feature) {
  if (feature.partitions.size() > limits::kSpecDimensions)
    return fail({ErrorCode::PastLimit}, "it has {} partitions; the limit is {}", feature.partitions.size(),
                limits::kSpecDimensions);
  IntValues lengths;
  for (const Partition& partition : feature.partitions) {
    if (!partition.isUniform()) continue;
    if (partition.length < 1) return fail("a uniform row length must be at least 1, not {}", partition.length);
    lengths.push_back(partition.length);
  }
  if (productOfSizes(lengths).value_or(limits::kSpecShape) >= limits::kSpecShape)
    return fail({ErrorCode::PastLimit}, "its uniform rows pass the limit of {} values",
                formatCount(limits::kSpecShape - 1));
  return {};
}

Result<> checkSparse(const FeatureSpec& feature) {
  if (feature.indexKeys.empty()) return fail("it needs an index key");
  if (feature.valueKey.empty()) return fail("it needs a value key");
  if (feature.indexKeys.size() != feature.shape.size()) {
    return fail("it has {}, but {} in its size", countOf(feature.indexKeys.size(), "index key"),
                countOf(feature.shape.size(), "number"));
  }
  return checkSizes(feature, std::numeric_limits<std::int64_t>::max());
}

Result<> checkFeatureSpec(const FeatureSpec& feature, std::span<const SpecKind> allowed) {
  if (std::ranges::count(allowed, feature.kind) == 0) {
    return fail("{} can be {}, {} or {}, but not {}",
                feature.inLists ? "a feature list" : "a SequenceExample's context feature", kSpecKindNames[allowed[0]],
                kSpecKindNames[allowed[1]], kSpecKindNames[allowed[2]], kSpecKindNames[feature.kind]);
  }
  if (feature.hasShape()) return checkDense(feature);
  if (feature.kind == SpecKind::Ragged) return checkRagged(feature);
  return feature.kind == SpecKind::Sparse ? checkSparse(feature) : Result<>();
}

/// TensorFlow reads each key once, so all features that use it must agree on how.
class KeyClaims {
 public:
  Result<> add(const FeatureSpec& feature) {
    RL_TRY(claim(feature, feature.keyOfValues(), feature.dtype));
    for (const Partition& partition : feature.partitions) {
      if (feature.kind == SpecKind::Ragged && !partition.isUniform())
        RL_TRY(claim(feature, partition.key, FeatureKind::Int64));
    }
    for (const std::string& key : feature.indexKeys) {
      if (feature.kind == SpecKind::Sparse) RL_TRY(claim(feature, key, FeatureKind::Int64));
    }
    return {};
  }

 private:
  static std::string_view familyOf(const FeatureSpec& feature) {
    return feature.hasShape() ? "dense" : feature.kind == SpecKind::Ragged ? "ragged" : "sparse";
  }

  Result<> claim(const FeatureSpec& feature, std::string_view key, FeatureKind dtype) {
    const auto [first, firstDtype] = claims_.try_emplace({feature.inLists, key}, &feature, dtype).first->second;
    const auto clash = [&, other = first](std::string_view mine, std::string_view theirs) {
      return fail("it reads \"{}\" as {}, but \"{}\" reads it as {}; TensorFlow reads a key in one way only",
                  printable(key), mine, printable(other->name), theirs);
    };
    if (familyOf(*first) != familyOf(feature)) return clash(familyOf(feature), familyOf(*first));
    if (firstDtype != dtype) return clash(kSpecDtypeNames[dtype], kSpecDtypeNames[firstDtype]);
    if (feature.kind == SpecKind::Ragged && first->longSplits != feature.longSplits)
      return feature.longSplits ? clash("int64 rows", "int32 rows") : clash("int32 rows", "int64 rows");
    return {};
  }

  std::map<std::pair<bool, std::string_view>, std::pair<const FeatureSpec*, FeatureKind>> claims_;
};

}  // namespace

const FeatureSpec* Spec::find(std::string_view name, bool inLists) const {
  const auto found = std::ranges::find_if(
      features, [&](const FeatureSpec& feature) { return feature.inLists == inLists && feature.name == name; });
  return found == features.end() ? nullptr : &*found;
}

std::string Spec::outputName(const FeatureSpec& feature) const {
  const std::string name = isUtf8(feature.name) ? feature.name : printable(feature.name, std::string::npos);
  return feature.inLists && find(feature.name) ? "sequence_features/" + name : name;
}

std::span<const SpecKind> Spec::kindsAllowed(bool inLists) const {
  using enum SpecKind;
  static constexpr std::array kInExamples{Fixed, VarLen, FixedSequence, Ragged, Sparse};
  static constexpr std::array kInContexts{Fixed, VarLen, Ragged};
  static constexpr std::array kInLists{FixedSequence, VarLen, Ragged};
  if (inLists) return kInLists;
  if (sequence) return kInContexts;
  return kInExamples;
}

Result<> checkSpec(const Spec& spec) {
  if (spec.features.empty()) return fail("the spec has no features");
  if (spec.features.size() > limits::kSpecFeatures) {
    return fail({ErrorCode::PastLimit}, "the spec has {} features; the limit is {}", formatCount(spec.features.size()),
                formatCount(limits::kSpecFeatures));
  }
  KeyClaims claims;
  std::set<std::pair<bool, std::string_view>> names;
  for (const FeatureSpec& feature : spec.features) {
    if (!names.emplace(feature.inLists, feature.name).second)
      return fail("two features are named \"{}\"", printable(feature.name));
    const Result<> sound =
        checkFeatureSpec(feature, spec.kindsAllowed(feature.inLists)).and_then([&] { return claims.add(feature); });
    if (!sound) return failIn(fmt::format("feature \"{}\"", printable(feature.name)), sound.error());
  }
  return {};
}

std::optional<std::int64_t> productOfSizes(std::span<const std::int64_t> sizes) {
  std::int64_t product = 1;
  bool empty = false;
  for (const std::int64_t size : sizes) {
    empty = empty || size == 0;
    if (size != 0 && __builtin_mul_overflow(product, size, &product)) return std::nullopt;
  }
  return empty ? 0 : product;
}

}  // namespace rl
