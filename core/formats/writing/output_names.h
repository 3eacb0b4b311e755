#pragma once

#include <string>
#include <string_view>
#include <unordered_map>

#include "core/image/codec.h"

namespace rl {

/// Turns filenames from records into names of files in one folder, safe on every system and all different.
class OutputNames {
 public:
  /// With `byStem`, "a.jpg" and "a.png" collide, as their label files would.
  explicit OutputNames(bool byStem) : byStem_(byStem) {}

  /// The last part of `filename`, or `fallback`, with an image's extension and as few changes as will do.
  std::string claim(std::string_view filename, std::string_view fallback, ImageFormat format);

 private:
  bool byStem_;
  std::unordered_map<std::string, std::uint64_t> uses_;  // by folded name
};

}  // namespace rl
