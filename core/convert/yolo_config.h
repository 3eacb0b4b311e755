#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/result.h"
#include "core/io/files.h"

namespace rl {

/// What a data.yaml says, or the little that a list of class names does.
struct YoloConfig {
  struct Part {
    std::string split;
    std::string place;  ///< a folder of images or a file that lists them, as it was written
  };

  fs::path file;
  std::map<std::int64_t, std::string> names;  ///< by the number in the label files
  std::string base;                           ///< "path", as it was written
  std::vector<Part> parts;
  std::size_t keypoints = 0;
  std::size_t keypointValues = 0;  ///< 2, or 3 with visibility
};

bool isYamlName(std::string_view name);
bool isClassListName(std::string_view name);

/// Reads a YAML file, or a class list or label map, whose classes count from 0 in the order of their ids.
Result<YoloConfig> readYoloConfig(const fs::path& file);

}  // namespace rl
