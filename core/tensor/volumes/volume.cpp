#include "core/tensor/volumes/volume.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace rl {

Result<Volume> Volume::of(Tensor tensor, bool channelsFirst, std::int64_t item) {
  Shape shape = tensor.shape();
  if (tensor.dtype() == DType::String) return fail("a volume cannot be made of strings");
  if (shape.size() < 3 || shape.size() > 5) {
    return fail("a volume has 3 to 5 dimensions, and {} has {}", formatShape(shape), shape.size());
  }
  if (shape.size() == 5) shape.erase(shape.begin());
  channelsFirst = channelsFirst && shape.size() == 4;
  if (channelsFirst) std::rotate(shape.begin(), shape.begin() + 1, shape.end());
  Volume volume;
  volume.size_ = {shape[0], shape[1], shape[2]};
  volume.channels_ = shape.size() == 4 ? shape[3] : 1;
  volume.first_ = item * volume.voxels() * volume.channels_;
  if (volume.first_ + volume.voxels() * volume.channels_ > tensor.size())
    return fail("the batch {} has no volume {}", formatShape(tensor.shape()), item);
  volume.voxelStep_ = channelsFirst ? 1 : volume.channels_;
  volume.channelStep_ = channelsFirst && volume.channels_ > 1 ? volume.voxels() : 1;
  volume.tensor_ = std::move(tensor);
  return volume;
}

bool Volume::contains(const Voxel& voxel) const {
  return std::ranges::min(voxel) >= 0 && std::ranges::equal(voxel, size_, std::less());
}

Plane Volume::slice(int axis, std::int64_t index, std::int64_t channel) const {
  Voxel corner{};
  corner[axis] = index;
  return region(axis, corner, size_[rowAxisOf(axis)], size_[columnAxisOf(axis)], 1, channel);
}

Plane Volume::region(int axis, const Voxel& corner, std::int64_t rows, std::int64_t columns, std::int64_t step,
                     std::int64_t channel) const {
  Plane plane{rows, columns, std::vector<double>(rows * columns)};
  const int across = columnAxisOf(axis);
  const auto columnsBefore = [&](std::int64_t place) {
    return std::clamp<std::int64_t>((place - corner[across] + step - 1) / step, 0, columns);
  };
  const std::int64_t first = columnsBefore(0);
  const std::int64_t count = columnsBefore(size_[across]) - first;
  const std::int64_t stride = step * voxelStep_ * (across == 1 ? size_[2] : 1);
  Voxel start = corner;
  start[across] += first * step;
  for (std::int64_t row = 0; row < rows; ++row, start[rowAxisOf(axis)] += step) {
    if (!contains(start)) continue;
    tensor_.readNumbers(indexOf(start, channel), stride, std::span(plane.values).subspan(row * columns + first, count));
  }
  return plane;
}

Result<std::array<Plane, 3>> Volume::projections(std::int64_t channel, const Job& job) const {
  std::array<Plane, 3> planes;
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t rows = size_[rowAxisOf(axis)];
    const std::int64_t columns = size_[columnAxisOf(axis)];
    planes[axis] = {rows, columns, std::vector(rows * columns, std::numeric_limits<double>::quiet_NaN())};
  }
  const auto raise = [](double& most, double value) { most = value > most || std::isnan(most) ? value : most; };
  const auto [depth, height, width] = size_;
  std::vector<double> line(width);
  for (std::int64_t z = 0; z < depth; ++z) {
    if (job.stopRequested()) return cancelled();
    for (std::int64_t y = 0; y < height; ++y) {
      tensor_.readNumbers(indexOf({z, y, 0}, channel), voxelStep_, line);
      double most = std::numeric_limits<double>::quiet_NaN();
      for (std::int64_t x = 0; x < width; ++x) {
        raise(planes[0].values[y * width + x], line[x]);
        raise(planes[1].values[z * width + x], line[x]);
        raise(most, line[x]);
      }
      planes[2].values[z * height + y] = most;
    }
  }
  return planes;
}

Volume Volume::strongestChannel() const {
  std::string ids(voxels(), '\0');
  std::vector<double> strengths(std::min<std::int64_t>(channels_, 256));
  for (std::int64_t i = 0; i < voxels(); ++i) {
    tensor_.readNumbers(first_ + i * voxelStep_, channelStep_, strengths);
    ids[i] = static_cast<char>(std::ranges::max_element(strengths) - strengths.begin());
  }
  Volume labels;
  labels.size_ = size_;
  labels.tensor_ = Tensor(DType::UInt8, std::move(ids));
  return labels;
}

}  // namespace rl
