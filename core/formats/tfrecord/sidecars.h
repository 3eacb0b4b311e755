#pragma once

#include <vector>

#include "core/formats/tfrecord/shard_plan.h"

namespace rl {

struct FeatureEdits;

/// The label maps, TFDS's files and the recipe, made true of the files that were written. Adds warnings to the report.
Result<std::vector<Sidecar>> makeSidecars(Export& run, const ShardPlan& plan, std::span<const ExportTally> written,
                                          const std::vector<FeatureEdits>& featureEdits);

}  // namespace rl
