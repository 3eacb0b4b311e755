#pragma once

#include <QImage>

#include "core/image/box.h"

namespace rl {

/// Tells how well boxes lie on the things in a picture, from its colours alone. One box says little, and a hundred can
/// tell the right reading from a wrong one.
class PictureFit {
 public:
  /// It gains nothing from a longer side than this.
  static constexpr int kSide = 192;

  explicit PictureFit(const QImage& picture);

  /// The share of the places around `box` at which a box of its size stands out less from its surroundings. That is a
  /// half on average for a box that has nothing to do with the picture, whatever its size.
  double operator()(const ExactBox& box) const;

 private:
  double contrastOf(const ExactBox& box) const;

  QImage pixels_;
};

}  // namespace rl
