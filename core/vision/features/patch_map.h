#pragma once

#include "core/vision/features/features.h"

namespace rl::vision {

/// Onto the directions in which one dataset's patches vary most. Weak directions are raised halfway to the strong.
class Projection {
 public:
  static constexpr Index kWidth = 256;

  explicit Projection(Matrix someOfThePatches);
  Matrix operator()(Matrix patches) const;

 private:
  Row mean_;
  Matrix axes_;
};

/// An image as a grid of projected patches.
class PatchMap {
 public:
  /// Of the strongest directions, which are enough to tell where things end.
  static constexpr Index kCoarseWidth = 64;
  /// A box's look, how its top differs from its bottom and its waist from both, and its size and height in the image.
  static constexpr Index kTiltWidth = 160;
  static constexpr Index kDescriptorWidth = Projection::kWidth + kTiltWidth + kCoarseWidth + 3;

  PatchMap(const Features& features, const Projection& projection);

  Index columns() const { return columns_; }
  Index rows() const { return rows_; }
  Index size() const { return patches_.rows(); }
  Box inPatches(const Box& box) const;
  Box inFractions(const Box& box) const;

  const Matrix& patches() const { return patches_; }
  /// The cosine of two patches.
  float likeness(Index one, Index other) const { return directions_.row(one).dot(directions_.row(other)); }
  /// A row for each box, in which its middle counts most.
  Matrix describe(std::span<const Box> boxes) const;
  /// The sum of the coarse features above and to the left of a point, which is given in patches.
  Eigen::Matrix<float, 1, kCoarseWidth> sumBefore(float x, float y) const;

 private:
  using Coarse = Eigen::Matrix<float, Eigen::Dynamic, kCoarseWidth, Eigen::RowMajor>;

  Index columns_;
  Index rows_;
  Matrix patches_;
  Coarse directions_;
  Coarse sums_;  // for each corner of a patch
};

/// How near the middle of a box the middle of a patch is, from 1 down to 0. The box is given in patches.
float centrality(const Box& box, Index column, Index row);

}  // namespace rl::vision
