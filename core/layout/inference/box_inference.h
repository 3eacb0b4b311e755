#pragma once

#include <string>
#include <vector>

#include "core/layout/inference/feature_sample.h"
#include "core/layout/layout.h"

/// The part of layout inference that concerns boxes and the lists that go with them.
namespace rl {

/// Finds box keys by their names and lengths. Returns the orders that they might be in: none if there are no boxes.
std::vector<BoxOrder> inferBoxKeys(const FeatureSample& sample, Layout& layout);

/// Pixels if most sampled coordinates exceed 2. Without any, the layout's units stand.
void inferBoxUnits(const FeatureSample& sample, Layout& layout);

/// The order under which most boxes are well formed and inside their image. The first candidate wins a tie.
BoxOrder likeliestOrder(const FeatureSample& sample, const Layout& layout, const std::vector<BoxOrder>& candidates);

/// How many values `feature` has for each box, if that is the same in nearly every sampled record; else 0.
std::size_t valuesPerObject(const FeatureSample& sample, const Layout& layout, const SampledFeature& feature);

/// Every list that follows the boxes, those with no role included.
std::vector<ObjectList> inferObjectLists(const FeatureSample& sample, const Layout& layout);

/// The lists under an object prefix that plainly do not follow the boxes, such as a detector's output.
std::vector<std::string> inferOtherLists(const FeatureSample& sample, const Layout& layout);

}  // namespace rl
