#pragma once

#include "core/dataset/dataset.h"
#include "core/layout/inference/feature_sample.h"

namespace rl {

/// A few hundred records of these files. Once the index is complete they are spread over all of them; before that they
/// come from the starts.
Result<FeatureSample> sampleRecords(const Dataset& dataset, std::span<const std::size_t> shards, const Job& job);

}  // namespace rl
