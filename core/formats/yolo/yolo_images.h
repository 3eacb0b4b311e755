#pragma once

#include "core/formats/reading/intake.h"
#include "core/formats/yolo/yolo_config.h"

namespace rl {

/// The images of a YOLO dataset, each with its split and, unless it is a background, its label file. They have no
/// objects yet.
Result<std::vector<SourceImage>> findYoloImages(const YoloConfig& config, Intake& intake);

}  // namespace rl
