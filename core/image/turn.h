#pragma once

#include <tuple>

#include "core/image/box.h"

namespace rl {

/// An EXIF orientation as steps from the stored pixels to the upright picture: the flips, and then the transposition.
struct Turn {
  explicit Turn(int orientation)
      : flipsX(orientation == 2 || orientation == 3 || orientation >= 7),
        flipsY(orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7),
        transposes(orientation >= 5) {}

  bool flipsX;
  bool flipsY;
  bool transposes;
};

/// Where a box that was drawn on the upright picture lies among the stored pixels.
inline ExactBox toStoredOrientation(const ExactBox& upright, int orientation) {
  const Turn turn(orientation);
  ExactBox box = turn.transposes ? ExactBox{upright.ymin, upright.xmin, upright.ymax, upright.xmax} : upright;
  if (turn.flipsX) std::tie(box.xmin, box.xmax) = std::pair(1 - box.xmax, 1 - box.xmin);
  if (turn.flipsY) std::tie(box.ymin, box.ymax) = std::pair(1 - box.ymax, 1 - box.ymin);
  return box;
}

}  // namespace rl
