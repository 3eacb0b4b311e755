#pragma once

#include "core/storage/storage.h"
#include "core/tensor/volumes/patches.h"

/// numpy's .npy files. Each appears whole or not at all. numpy has no bfloat16, so that is widened to float32; strings
/// become fixed-width bytes.
namespace rl {

Result<> writeNpy(const Location& path, const Tensor& tensor, Job& job);

/// Streams, so the result may be far larger than memory. Fails at once if the disk has no room for it.
Result<> writeNpy(const Location& path, const PatchBatch& patches, Job& job);

}  // namespace rl
