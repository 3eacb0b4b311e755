#pragma once

#include <functional>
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

/// The steps that hold objects: none but the plain features, unless the layout has frames.
std::vector<std::optional<std::size_t>> objectSteps(const Example& example, const Layout& layout);

/// Calls `visit(key, feature)` for the frame's step of each feature list, or without a step for each plain feature.
template <typename Visit>
void forEachListOfFrame(const FrameFeatures& features, Visit visit) {
  if (!features.step) return features.example.forEachFeature(visit);
  for (const auto& [key, steps] : features.example.lists()) {
    if (*features.step < steps.size()) visit(key, steps[*features.step]);
  }
}

/// Whether a sibling says how many of the list's values each object has.
bool isMeasuredList(const FrameFeatures& features, const Layout& layout, std::string_view key);

/// Whether the values of a per-object list can be shared out among the objects.
bool dividesAmongObjects(const FrameFeatures& features, const Layout& layout, std::string_view key);

/// Every per-object list of one frame that has values: flat ones with any fixed number for each object, TFDS's ragged
/// rows, and lists measured by a sibling. Fails, saying why, on one that does not divide among the objects.
Result<std::vector<ObjectSlices>> sliceObjectLists(const FrameFeatures& features, const Layout& layout);

/// The same for the lists that `wanted` accepts, leaving out those that do not divide.
std::vector<ObjectSlices> sliceObjectLists(const FrameFeatures& features, const Layout& layout,
                                           const std::function<bool(std::string_view key)>& wanted);

/// For each object of the frame, a hash of its values in the lists that `counts` accepts, apart from box and class.
Result<std::vector<std::uint64_t>> hashObjectValues(const FrameFeatures& features, const Layout& layout,
                                                    const std::function<bool(const std::string& key)>& counts);

}  // namespace rl
