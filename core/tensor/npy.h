#pragma once

#include "core/io/files.h"
#include "core/tensor/patches.h"

/// numpy's .npy files. Each appears whole or not at all. numpy has no bfloat16, so that is widened to float32; strings
/// become fixed-width bytes.
namespace rl {

Result<> writeNpy(const fs::path& path, const Tensor& tensor, Job& job);

/// Streams, so the result may be far larger than memory. Fails at once if the disk has no room for it.
Result<> writeNpy(const fs::path& path, const PatchBatch& patches, Job& job);

}  // namespace rl
