#pragma once

#include <functional>

#include "core/predictions/compared.h"

namespace rl {

/// A cell of the confusion matrix. Each side is an index into Compared::classes, or nothing for the background.
struct ConfusionCell {
  std::optional<std::uint32_t> labelled;
  std::optional<std::uint32_t> predicted;

  auto operator<=>(const ConfusionCell&) const = default;
};

/// One thing that is counted in a cell: a label, a prediction, or both.
struct ConfusionCase {
  ConfusionCell cell;
  std::optional<std::uint32_t> label;  ///< among the image's
  const ComparedPrediction* prediction = nullptr;
};

/// Predictions that found no label of their own class take a missed one of another, the strongest first.
std::vector<ConfusionCase> confusionCasesOf(const ComparedImage& image, double minScore);

}  // namespace rl
