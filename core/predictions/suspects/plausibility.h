#pragma once

#include "core/predictions/suspects/evidence.h"

namespace rl {

/// How much a label is to be expected, going by the rest of the dataset and not by any prediction on it: from the
/// classes that share its image, and from the size, shape and place that its class usually has.
struct Plausibility {
  double classChance = 0;  ///< that an object in this box is of this class
  // Expected numbers of such labels in its image, for each unit of the box's four corners:
  double asObject = 0;
  double asAnyObject = 0;  ///< whatever its class
  double asLooseBox = 0;
  double asStrayBox = 0;  ///< on nothing
};

/// One for each label, which has no say in its own.
std::vector<Plausibility> judgePlausibility(const Evidence& evidence);

}  // namespace rl
