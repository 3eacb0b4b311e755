#include "core/vision/features/patch_map.h"

namespace rl::vision {
namespace {

/// The part of a bell around the middle of `from`–`to` that lies over one patch.
float bellOver(Index patch, float from, float to) {
  const auto upTo = [&](Index edge) {
    const float part = std::clamp((static_cast<float>(edge) - from) / std::max(to - from, 1e-6F), 0.0F, 1.0F);
    return part * part * (3 - 2 * part);
  };
  return upTo(patch + 1) - upTo(patch);
}

}  // namespace

Projection::Projection(Matrix someOfThePatches) {
  const PrincipalAxes principal(std::move(someOfThePatches), kWidth);
  const Row deviations = (principal.variances.array() + 1e-4F * principal.variances.mean() + 1e-12F).sqrt();
  const Row scales = (deviations * deviations.head(PatchMap::kCoarseWidth).mean()).cwiseSqrt().cwiseInverse();
  mean_ = principal.mean;
  axes_ = scales.asDiagonal() * principal.axes;
}

Matrix Projection::operator()(Matrix patches) const {
  patches.rowwise() -= mean_;
  return times(patches, axes_, Transposed::Second);
}

PatchMap::PatchMap(const Features& features, const Projection& projection)
    : columns_(features.grid.width()),
      rows_(features.grid.height()),
      patches_(projection(features.patches())),
      directions_(patches_.leftCols<kCoarseWidth>()),
      sums_(Coarse::Zero((rows_ + 1) * (columns_ + 1), kCoarseWidth)) {
  for (Index y = 0; y < rows_; ++y) {
    for (Index x = 0; x < columns_; ++x) {
      const Index corner = y * (columns_ + 1) + x;
      sums_.row(corner + columns_ + 2) = directions_.row(y * columns_ + x) + sums_.row(corner + 1) +
                                         sums_.row(corner + columns_ + 1) - sums_.row(corner);
      directions_.row(y * columns_ + x).normalize();
    }
  }
}

Box PatchMap::inPatches(const Box& box) const {
  const auto across = static_cast<float>(columns_);
  const auto down = static_cast<float>(rows_);
  return {box.xmin * across, box.ymin * down, box.xmax * across, box.ymax * down};
}

Box PatchMap::inFractions(const Box& box) const {
  const auto across = static_cast<float>(columns_);
  const auto down = static_cast<float>(rows_);
  return {box.xmin / across, box.ymin / down, box.xmax / across, box.ymax / down};
}

Matrix PatchMap::describe(std::span<const Box> boxes) const {
  Matrix descriptors = Matrix::Zero(std::ssize(boxes), kDescriptorWidth);
  for (Index i = 0; i < descriptors.rows(); ++i) {
    const Box cut = boxes[i].cutToImage();
    const Box box = inPatches(cut);
    auto descriptor = descriptors.row(i);
    for (auto y = static_cast<Index>(box.ymin); static_cast<float>(y) < box.ymax; ++y) {
      const float down = bellOver(y, box.ymin, box.ymax);
      const float upper = (bellOver(y, box.ymin, box.centreY()) - bellOver(y, box.centreY(), box.ymax)) / 2;
      const float waist = down - (bellOver(y, box.ymin, box.centreY()) + bellOver(y, box.centreY(), box.ymax)) / 2;
      for (auto x = static_cast<Index>(box.xmin); static_cast<float>(x) < box.xmax; ++x) {
        const float across = bellOver(x, box.xmin, box.xmax);
        const auto patch = patches_.row(y * columns_ + x);
        descriptor.head<Projection::kWidth>() += across * (down - waist) * patch;
        descriptor.segment<kTiltWidth>(Projection::kWidth) += across * upper * patch.head<kTiltWidth>();
        descriptor.segment<kCoarseWidth>(Projection::kWidth + kTiltWidth) +=
            2 * across * waist * patch.head<kCoarseWidth>();
      }
    }
    descriptor.tail<3>() << 2 * std::log(cut.width() + 1e-4F), 2 * std::log(cut.height() + 1e-4F), 2 * cut.centreY();
  }
  return descriptors;
}

Eigen::Matrix<float, 1, PatchMap::kCoarseWidth> PatchMap::sumBefore(float x, float y) const {
  const Index column = std::min(static_cast<Index>(x), columns_ - 1);
  const Index row = std::min(static_cast<Index>(y), rows_ - 1);
  const float right = x - static_cast<float>(column);
  const float down = y - static_cast<float>(row);
  const Index above = row * (columns_ + 1) + column;
  const Index below = above + columns_ + 1;
  return (1 - down) * (1 - right) * sums_.row(above) + (1 - down) * right * sums_.row(above + 1) +
         down * (1 - right) * sums_.row(below) + down * right * sums_.row(below + 1);
}

float centrality(const Box& box, Index column, Index row) {
  const auto deviations = [](Index patch, float centre, float side) {
    return (static_cast<float>(patch) + 0.5F - centre) / std::max(side / 4.5F, 0.55F);
  };
  const float across = deviations(column, box.centreX(), box.width());
  const float down = deviations(row, box.centreY(), box.height());
  const float squares = across * across + down * down;
  return squares > 12 ? 0 : std::exp(-squares / 2);
}

}  // namespace rl::vision
