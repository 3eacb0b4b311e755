#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "core/dataset/record_source.h"

namespace rl {

/// The least and the most of some sizes.
struct SizeRange {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  std::size_t most = 0;

  void add(std::size_t size) { add({size, size}); }
  void add(SizeRange other) { *this = {std::min(least, other.least), std::max(most, other.most)}; }
  bool isConstant() const { return least == most; }
};

struct FeatureUse {
  FeatureKey feature;  ///< with its commonest kind
  std::uint64_t records = 0;
  std::size_t fewestValues = 0;  ///< in a record that has it; steps, for a feature list
  std::size_t mostValues = 0;

  std::array<std::uint64_t, 4> recordsByKind{};
  SizeRange counts;                ///< of values, where it has a kind; of a feature list, in any step
  SizeRange valueBytes;            ///< of its bytes values
  std::uint64_t filledValues = 0;  ///< its bytes values that are not empty
  std::uint64_t imageValues = 0;   ///< those of them that start as a JPEG, PNG, GIF or BMP, which TensorFlow decodes
};

struct FeatureSurvey {
  std::uint64_t records = 0;  ///< the Examples and SequenceExamples looked at
  std::vector<FeatureUse> features;

  const FeatureUse* find(std::string_view key, bool inLists) const;
};

/// Every key of every record that is not dropped, in bytewise order.
Result<std::vector<FeatureUse>> surveyFeatures(const RecordSource& source, Job& job);
/// The same for the records in `only`, or all if that is null, with their number.
Result<FeatureSurvey> surveyRecords(const RecordSource& source, const RecordSet* only, Job& job);

}  // namespace rl
