#pragma once

#include "core/formats/yolo/yolo_config.h"

/// Where the paths in a YOLO dataset's files lead. They are often written for another machine or another folder.
namespace rl {

/// With its last "images" turned into "labels", as the trainers look for an image's labels.
Location labelPlaceOf(const Location& path);
/// The reverse.
Location imagePlaceOf(const Location& path);

/// The file or folder that a config means by `written`, if need be without the start of the path.
std::optional<Location> findPlace(const YoloConfig& config, const std::string& written);
/// The folder that `written` means, once the images have been moved to `images`.
std::optional<Location> findMovedPlace(const YoloConfig& config, const std::string& written, const Location& images);
/// The image that a line of a list leads to just as it is written.
std::optional<Location> findListedImage(const YoloConfig& config, const Location& list, std::string_view line);

}  // namespace rl
