#pragma once

#include <array>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/summary.h"

namespace rl {

/// Depth, height and width: a place in a volume, or a size.
using Voxel = std::array<std::int64_t, 3>;

/// The axes that run down and across a slice through `axis`. They keep their order, as in numpy's `volume[:, y, :]`.
constexpr int rowAxisOf(int axis) {
  return axis == 0 ? 1 : 0;
}
constexpr int columnAxisOf(int axis) {
  return axis == 2 ? 1 : 2;
}

struct Plane {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;
};

/// A tensor of numbers seen as depth, height, width and channels. Cheap to copy, and any thread may read it.
class Volume {
 public:
  /// Three dimensions, four with channels, or five with a batch in front, of which `item` is taken.
  static Result<Volume> of(Tensor tensor, bool channelsFirst = false, std::int64_t item = 0);

  const Tensor& tensor() const { return tensor_; }
  const Voxel& size() const { return size_; }
  std::int64_t channels() const { return channels_; }
  std::int64_t voxels() const { return size_[0] * size_[1] * size_[2]; }
  bool channelsAreLast() const { return channelStep_ == 1; }
  bool contains(const Voxel& voxel) const;

  /// Among the tensor's flat values.
  std::int64_t indexOf(const Voxel& voxel, std::int64_t channel) const {
    return first_ + ((voxel[0] * size_[1] + voxel[1]) * size_[2] + voxel[2]) * voxelStep_ + channel * channelStep_;
  }
  ValueRun channelRun(std::int64_t channel) const { return {indexOf({}, channel), voxelStep_, voxels()}; }

  Plane slice(int axis, std::int64_t index, std::int64_t channel) const;
  /// `rows` by `columns` of every `step`th voxel from `corner` on, in its slice. What lies outside is 0.
  Plane region(int axis, const Voxel& corner, std::int64_t rows, std::int64_t columns, std::int64_t step,
               std::int64_t channel) const;
  /// The greatest value along each axis, leaving out NaN.
  Result<std::array<Plane, 3>> projections(std::int64_t channel, const Job& job) const;

  /// For one-hot labels: the number of each voxel's greatest channel.
  Volume strongestChannel() const;

 private:
  Volume() = default;

  Tensor tensor_;
  Voxel size_{};
  std::int64_t channels_ = 1;
  std::int64_t first_ = 0;
  std::int64_t voxelStep_ = 1;
  std::int64_t channelStep_ = 1;
};

}  // namespace rl
