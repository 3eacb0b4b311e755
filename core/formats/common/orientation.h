#pragma once

#include <QSize>
#include <QTransform>

#include "core/image/box.h"

namespace rl {

/// Takes fractions of an image between its upright picture, on which people draw, and its stored pixels, which
/// TensorFlow reads.
class Orientation {
 public:
  Orientation() = default;
  /// EXIF's number, from 1 to 8.
  explicit Orientation(int exif) : exif_(exif) {}

  int exif() const { return exif_; }
  /// Either size from the other.
  template <typename Size>
  Size turned(Size size) const {
    return exif_ >= 5 ? size.transposed() : size;
  }
  ExactBox toStored(const ExactBox& upright) const;
  ExactBox toUpright(const ExactBox& stored) const;
  QTransform toStored() const;
  QTransform toUpright() const { return toStored().inverted(); }

 private:
  int exif_ = 1;
};

}  // namespace rl
