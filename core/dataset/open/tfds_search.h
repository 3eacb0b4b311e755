#pragma once

#include "core/dataset/dataset.h"

namespace rl {

/// Finds the TFDS metadata of each shard: in its folder, or in one above whose filename template names it. Gives those
/// shards their splits, and notes the shards that the metadata lists in vain.
void attachTfdsMetadata(Dataset& dataset);

}  // namespace rl
