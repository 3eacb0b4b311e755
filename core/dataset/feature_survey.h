#pragma once

#include <vector>

#include "core/dataset/record_source.h"

namespace rl {

struct FeatureUse {
  FeatureKey feature;  ///< with its commonest kind
  std::uint64_t records = 0;
  std::size_t fewestValues = 0;  ///< in a record that has it; steps, for a feature list
  std::size_t mostValues = 0;
};

/// Every key of every record that is not dropped, in bytewise order.
Result<std::vector<FeatureUse>> surveyFeatures(const RecordSource& source, Job& job);

}  // namespace rl
