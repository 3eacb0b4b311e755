#pragma once

#include <string>

#include "core/demo/scene.h"

namespace rl {

/// What a fair detector might make of a scene, as entries of a COCO results file: it is a little off, overlooks or
/// misnames a figure now and then, and sometimes sees one where there is none.
std::vector<std::string> mockPredictions(const Scene& scene, std::size_t imageId);

}  // namespace rl
