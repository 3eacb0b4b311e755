#pragma once

#include <string>
#include <string_view>

#include "core/io/files.h"

namespace rl {

bool hasImageExtension(std::string_view name);

/// Where to look for the images of records that carry only a path.
struct ImageFolder {
  fs::path folder;
  std::string split;  ///< also tried as a subfolder

  /// The file that `storedPath` stands for. The path comes from data and may be anything: absolute, from Windows, or
  /// without an extension. Whatever it says, and wherever links lead, the result lies inside the folder.
  Result<fs::path> find(std::string_view storedPath) const;
};

}  // namespace rl
