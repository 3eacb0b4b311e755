#pragma once

#include "core/base/result.h"
#include "core/predictions/labelled_images.h"
#include "core/predictions/predictions.h"

namespace rl {

struct ClassMatch {
  std::vector<std::optional<std::string>> titles;  ///< for each predicted class; nothing if the dataset lacks it
  std::vector<std::string> warnings;
};

/// Finds which class of the dataset, as it is edited now, each predicted one is. Numbers are taken as their format
/// has them, unless the labels plainly show another numbering. Fails if they show one that no rule gives.
Result<ClassMatch> matchClasses(const Predictions& predictions, const LabelledImages& labelled);

}  // namespace rl
