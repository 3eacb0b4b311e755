#pragma once

#include <string>
#include <vector>

#include "core/layout/inference/feature_sample.h"
#include "core/layout/layout.h"

/// Finds volumes, and images that are stored as tensors. Each adds what it had to guess to `guesses`.
namespace rl {

/// Those whose shape is recorded: in a TensorProto, in sibling features, or in the layout from TFDS's metadata.
void inferShapedTensors(const FeatureSample& sample, Layout& layout, std::vector<std::string>& guesses);

/// A flat list or raw bytes whose name and values suggest a volume.
void guessFlatVolume(const FeatureSample& sample, Layout& layout, std::vector<std::string>& guesses);

}  // namespace rl
