#include "core/formats/common/orientation.h"

#include "core/image/turn.h"

namespace rl {

ExactBox Orientation::toStored(const ExactBox& upright) const {
  return toStoredOrientation(upright, exif_);
}

ExactBox Orientation::toUpright(const ExactBox& stored) const {
  // The two quarter turns undo each other, and every other orientation undoes itself.
  return toStoredOrientation(stored, exif_ == 6 ? 8 : exif_ == 8 ? 6 : exif_);
}

QTransform Orientation::toStored() const {
  const ExactBox origin = toStored({0, 0, 0, 0});
  const ExactBox right = toStored({1, 0, 1, 0});
  const ExactBox down = toStored({0, 1, 0, 1});
  return {right.xmin - origin.xmin,
          right.ymin - origin.ymin,
          down.xmin - origin.xmin,
          down.ymin - origin.ymin,
          origin.xmin,
          origin.ymin};
}

}  // namespace rl
