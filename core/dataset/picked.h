#pragma once

#include <optional>
#include <vector>

#include "core/base/ids.h"
#include "core/image/box.h"

namespace rl {

/// An image, or an object in it. An object is known by its box, which holds whatever happens to its neighbours.
struct ImagePart {
  RecordId record;
  std::optional<Box> box;

  bool operator==(const ImagePart&) const = default;
};

/// What the filters `picked` and `box.picked` stand for.
struct Picked {
  std::vector<ImagePart> items;
  bool isRanked = false;  ///< their order means something, so the views keep it
};

}  // namespace rl
