#pragma once

#include "core/predictions/suspects/beliefs.h"

namespace rl {

/// What a detector's output is worth on this dataset, class by class. No score is taken at its face value.
struct DetectorHabits {
  // For each prediction:
  std::vector<double> oddsOfObject;  ///< that it is of a real object, and not a false alarm or a repeat
  std::vector<double> classIsRight;  ///< the chance, if it is
  std::vector<double> edgeError;     ///< how far its edges usually are from the object's, as a share of its sides
  // For each label:
  std::vector<double> chanceOfSeeing;     ///< an object of its class and size
  std::vector<double> chanceOfSeeingAny;  ///< of its size
};

DetectorHabits fitHabits(const Evidence& evidence, const Beliefs& beliefs);

/// How far each edge of the label is from the prediction's, as a share of the prediction's side.
std::array<double, 4> edgeOffsets(const Evidence& evidence, const Evidence::Pair& pair);

}  // namespace rl
