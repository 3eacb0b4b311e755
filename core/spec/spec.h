#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/example/example.h"
#include "core/tensor/shape.h"

namespace rl {

namespace limits {
inline constexpr std::size_t kSpecFeatures = 10'000;
inline constexpr std::size_t kSpecDimensions = 32;          // of a shape, and partitions of a ragged feature
inline constexpr std::int64_t kSpecShape = 1LL << 31;       // values in a fixed shape; no record holds more
inline constexpr std::int64_t kSpecMadeValues = 1LL << 24;  // padding, defaults, empty rows and dense forms
}  // namespace limits

enum class SpecKind { Fixed, VarLen, FixedSequence, Ragged, Sparse };
inline constexpr EnumNames<SpecKind, 5> kSpecKindNames{{"fixed", "varlen", "fixed-sequence", "ragged", "sparse"}};
/// Their classes in `tf.io`.
inline constexpr EnumNames<SpecKind, 5> kSpecClassNames{
    {"FixedLenFeature", "VarLenFeature", "FixedLenSequenceFeature", "RaggedFeature", "SparseFeature"}};

/// TensorFlow's dtype for each kind of list.
inline constexpr EnumNames<FeatureKind, 4> kSpecDtypeNames{{"none", "string", "float32", "int64"}};

enum class PartitionKind { RowSplits, RowLengths, RowStarts, RowLimits, ValueRowIds, UniformRowLength };
inline constexpr EnumNames<PartitionKind, 6> kPartitionNames{
    {"row_splits", "row_lengths", "row_starts", "row_limits", "value_rowids", "uniform_row_length"}};
inline constexpr EnumNames<PartitionKind, 6> kPartitionClassNames{
    {"RowSplits", "RowLengths", "RowStarts", "RowLimits", "ValueRowIds", "UniformRowLength"}};

/// One way of dividing values into rows: by the int64 feature `key`, or into rows of `length`.
struct Partition {
  PartitionKind kind = PartitionKind::RowLengths;
  std::string key;
  std::int64_t length = 0;

  bool isUniform() const { return kind == PartitionKind::UniformRowLength; }
  bool operator==(const Partition&) const = default;
};

/// How to make one tensor. A field that its kind does not have is ignored.
struct FeatureSpec {
  std::string name;  ///< also the key that is read, unless there is a `valueKey`
  bool inLists = false;
  SpecKind kind = SpecKind::Fixed;
  FeatureKind dtype = FeatureKind::Int64;

  IntValues shape;             ///< fixed: of the tensor; fixed-sequence: of a step; sparse: its size
  FeatureValues defaultValue;  ///< fixed: every value; fixed-sequence: the one that pads
  bool allowMissing = true;    ///< fixed-sequence

  std::string valueKey;                ///< ragged and sparse
  std::vector<Partition> partitions;   ///< ragged, outermost first
  bool longSplits = false;             ///< ragged: int64 row splits and not int32
  bool validate = false;               ///< ragged
  std::vector<std::string> indexKeys;  ///< sparse
  bool alreadySorted = false;          ///< sparse

  std::string reason;  ///< why it is so; only for people

  bool hasShape() const { return kind == SpecKind::Fixed || kind == SpecKind::FixedSequence; }
  bool hasDefault() const { return hasShape() && kindOf(defaultValue) != FeatureKind::None; }
  const std::string& keyOfValues() const {
    return hasShape() || kind == SpecKind::VarLen || valueKey.empty() ? name : valueKey;
  }

  bool operator==(const FeatureSpec&) const = default;
};

/// The arguments of `tf.io.parse_example` or `tf.io.parse_sequence_example`.
struct Spec {
  bool sequence = false;
  std::vector<FeatureSpec> features;

  PayloadKind payloadKind() const { return sequence ? PayloadKind::SequenceExample : PayloadKind::Example; }
  std::span<const SpecKind> kindsAllowed(bool inLists) const;
  const FeatureSpec* find(std::string_view name, bool inLists = false) const;
  /// What its tensor is called where features and lists are given together, under names that are text.
  std::string outputName(const FeatureSpec& feature) const;

  bool operator==(const Spec&) const = default;
};

/// Fails on whatever TensorFlow refuses before it reads a record, and on sizes past the limits.
Result<> checkSpec(const Spec& spec);

/// The product of `sizes`, which are not negative; nothing if it overflows.
std::optional<std::int64_t> productOfSizes(std::span<const std::int64_t> sizes);
}  // namespace rl
