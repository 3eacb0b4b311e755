#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/example/example.h"

/// Comparing records by meaning: the order of keys and the encoding of numbers do not count.
namespace rl {

/// Values on one short line: `"cat", "dog"`, or `163 KB` for bytes that are not text. Starts at value `from`.
std::string summarizeValues(const FeatureView& feature, std::size_t maxValues = 8, std::size_t from = 0);

struct FeatureChange {
  std::string key;
  std::string before;  ///< a summary; empty if the feature was absent
  std::string after;
};

std::vector<FeatureChange> compareExamples(const Example& before, const Example& after);

/// Equal for Examples in which compareExamples() finds no change.
std::uint64_t hashOfMeaning(const Example& example);
std::uint64_t hashOfBytes(std::string_view bytes);

}  // namespace rl
