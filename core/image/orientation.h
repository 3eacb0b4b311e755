#pragma once

#include <QSize>
#include <QTransform>

#include "core/image/box.h"
#include "core/image/turn.h"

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
  ExactBox toStored(const ExactBox& upright) const { return toStoredOrientation(upright, exif_); }
  ExactBox toUpright(const ExactBox& stored) const {
    // The two quarter turns undo each other, and every other orientation undoes itself.
    return toStoredOrientation(stored, exif_ == 6 ? 8 : exif_ == 8 ? 6 : exif_);
  }
  QTransform toStored() const {
    const Turn turn(exif_);
    QTransform move = turn.transposes ? QTransform(0, 1, 1, 0, 0, 0) : QTransform();
    if (turn.flipsX) move *= QTransform(-1, 0, 0, 1, 1, 0);
    if (turn.flipsY) move *= QTransform(1, 0, 0, -1, 0, 1);
    return move;
  }
  QTransform toUpright() const { return toStored().inverted(); }

 private:
  int exif_ = 1;
};

}  // namespace rl
