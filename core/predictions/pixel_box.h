#pragma once

#include <algorithm>

#include <QSizeF>

#include "core/image/box.h"

namespace rl {

/// A box as COCO gives it. Overlaps are worked out in the same steps as pycocotools takes, so that one which lies
/// exactly on a threshold falls on the same side.
struct PixelBox {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  static PixelBox of(const ExactBox& fractions, QSizeF image) {
    return {fractions.xmin * image.width(), fractions.ymin * image.height(), fractions.width() * image.width(),
            fractions.height() * image.height()};
  }
  ExactBox fractionsOf(QSizeF image) const {
    return {x / image.width(), y / image.height(), (x + width) / image.width(), (y + height) / image.height()};
  }

  double area() const { return width * height; }

  double sharedWith(const PixelBox& other) const {
    const double across = std::min(x + width, other.x + other.width) - std::max(x, other.x);
    const double down = std::min(y + height, other.y + other.height) - std::max(y, other.y);
    return across > 0 && down > 0 ? across * down : 0;
  }
  /// Intersection over union.
  double iou(const PixelBox& other) const {
    const double shared = sharedWith(other);
    return shared > 0 ? shared / (area() + other.area() - shared) : 0;
  }
  /// The part of this box that lies in `other`.
  double shareIn(const PixelBox& other) const {
    const double shared = sharedWith(other);
    return shared > 0 ? shared / area() : 0;
  }
};

inline double iouOf(const Box& a, const Box& b) {
  return PixelBox::of(a.as<double>(), {1, 1}).iou(PixelBox::of(b.as<double>(), {1, 1}));
}

/// A prediction that overlaps a label this much has found it.
inline constexpr double kMatchingIou = 0.5;

}  // namespace rl
