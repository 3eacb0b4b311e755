#pragma once

#include <algorithm>
#include <array>
#include <cmath>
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

/// Of finite numbers; the others are only counted.
struct NumberSpread {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  double sum = 0;
  std::uint64_t count = 0;
  std::uint64_t notFinite = 0;

  void add(const NumberSpread& other) {
    *this = {std::min(least, other.least), std::max(most, other.most), sum + other.sum, count + other.count,
             notFinite + other.notFinite};
  }
  void add(double number) {
    add(std::isfinite(number) ? NumberSpread{number, number, number, 1} : NumberSpread{.notFinite = 1});
  }
  double mean() const { return sum / static_cast<double>(count); }
};

struct FeatureUse {
  FeatureKey feature;  ///< with its commonest kind
  std::uint64_t records = 0;
  std::size_t fewestValues = 0;  ///< in a record that has it; steps, for a feature list
  std::size_t mostValues = 0;

  std::array<std::uint64_t, 4> recordsByKind{};
  SizeRange counts;  ///< of values, where it has a kind; of a feature list, in any step
  NumberSpread numbers;
  SizeRange valueBytes;            ///< of its bytes values
  std::uint64_t filledValues = 0;  ///< its bytes values that are not empty
  std::uint64_t imageValues = 0;   ///< those of them that start as a JPEG, PNG, GIF or BMP, which TensorFlow decodes
};

struct FeatureSurvey {
  std::uint64_t records = 0;  ///< the Examples and SequenceExamples looked at
  std::vector<FeatureUse> features;

  const FeatureUse* find(std::string_view key, bool inLists) const;
};

/// Every key, in bytewise order, of the records in `only` that are not dropped; of all such if it is null.
Result<FeatureSurvey> surveyRecords(const RecordSource& source, const RecordSet* only, Job& job);

}  // namespace rl
