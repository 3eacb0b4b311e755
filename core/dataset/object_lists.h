#pragma once

#include <string>
#include <vector>

#include "core/layout/annotations.h"

namespace rl {

/// A list that holds values for each object, and which of them belong to which.
struct ObjectSlices {
  std::string key;
  FeatureValues values;
  std::vector<std::size_t> bounds;  ///< object i has the values from bounds[i] up to bounds[i + 1]
  bool ragged = false;              ///< another list gives its lengths
};

std::size_t countObjects(const FrameFeatures& features, const Layout& layout);

/// Whether the values of a per-object list can be shared out among the objects.
bool dividesAmongObjects(const FrameFeatures& features, const Layout& layout, std::string_view key);

/// Every per-object list of one frame that has values: flat ones with any fixed number for each object, TFDS's ragged
/// rows, and lists measured by a sibling called "num". Fails, saying why, on one that does not divide among the
/// objects.
Result<std::vector<ObjectSlices>> sliceObjectLists(const FrameFeatures& features, const Layout& layout);

}  // namespace rl
