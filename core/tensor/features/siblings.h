#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/example/example.h"
#include "core/tensor/features/format.h"

namespace rl {

/// Where in a record a tensor is, but for its key.
struct TensorPlace {
  const Example& example;
  std::optional<std::size_t> step;   ///< of a feature list; without it, the steps are the outermost dimension
  std::optional<std::size_t> index;  ///< of one bytes value; without it, several are the outermost dimension

  /// The feature, or the list's step.
  const FeatureView* find(std::string_view key) const;
  /// The numbers of these features, one after another.
  Result<std::vector<std::int64_t>> integers(const std::vector<std::string>& keys) const;
};

/// What the features beside `key` say of it, by the conventions that docs/tensors.md lists.
std::optional<DType> siblingDType(const TensorPlace& place, const std::string& key);
std::vector<std::string> siblingRowLengthKeys(const TensorPlace& place, const std::string& key);
/// A shape that is named after `key` is taken even if it is wrong. Any other must give `count` when multiplied by one
/// of `widths`.
std::vector<std::string> siblingShapeKeys(const TensorPlace& place, const std::string& key, std::int64_t count,
                                          std::span<const std::int64_t> widths);

}  // namespace rl
