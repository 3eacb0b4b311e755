#include "core/tensor/volumes/patches.h"

#include <algorithm>

namespace rl {
namespace {

Result<PatchAxis> layOutAxis(std::int64_t size, std::int64_t kernel, std::int64_t stride, Padding padding) {
  if (std::min(kernel, stride) < 1 || std::max(kernel, stride) >= limits::kTensorBytes) {
    return fail("sizes and strides of patches must be from 1 to {}, not {}", formatCount(limits::kTensorBytes - 1),
                kernel < 1 || kernel >= limits::kTensorBytes ? kernel : stride);
  }
  // Division is towards zero, and the padding is not clamped: both as in TensorFlow.
  PatchAxis axis{size, kernel, stride};
  axis.count = padding == Padding::Valid ? (size - kernel + stride) / stride : (size + stride - 1) / stride;
  if (padding == Padding::Same) axis.before = ((axis.count - 1) * stride + kernel - size) / 2;
  if (axis.count < 0) return fail("a patch of {} does not fit an axis of {} without SAME padding", kernel, size);
  return axis;
}

/// Calls `found` with the number and the first voxel of each patch, from `next` on, that has ended by `place`.
template <typename Found>
void closePatches(const PatchAxis& axis, std::int64_t place, std::int64_t& next, Found found) {
  for (; next < axis.count && std::min(axis.startOf(next) + axis.kernel, axis.size) - 1 <= place; ++next)
    found(next, std::max<std::int64_t>(axis.startOf(next), 0));
}

}  // namespace

bool PatchAxis::covers(std::int64_t place) const {
  if (count == 0 || place + before < 0) return false;
  return place < startOf(std::min((place + before) / stride, count - 1)) + kernel;
}

Result<PatchGrid> PatchGrid::over(const Volume& volume, const PatchOptions& options) {
  const DType dtype = volume.tensor().dtype();
  if (dtype == DType::Bool || isComplex(dtype))
    return fail("TensorFlow extracts no patches from a volume of {}", kDTypeNames[dtype]);
  PatchGrid grid(volume);
  for (int i = 0; i < 3; ++i) {
    RL_ASSIGN(grid.axes_[i], layOutAxis(volume.size()[i], options.ksizes[i], options.strides[i], options.padding));
  }
  const auto values = countValues({options.ksizes[0], options.ksizes[1], options.ksizes[2], volume.channels()}, dtype);
  if (!values) return failIn("one patch", values.error());
  grid.patchValues_ = *values;
  return grid;
}

Shape PatchGrid::outputShape(std::int64_t batch) const {
  return {batch, axes_[0].count, axes_[1].count, axes_[2].count, patchValues_};
}

Voxel PatchGrid::placeOf(std::int64_t patch) const {
  return {patch / axes_[2].count / axes_[1].count, patch / axes_[2].count % axes_[1].count, patch % axes_[2].count};
}

Voxel PatchGrid::cornerOf(std::int64_t patch) const {
  const Voxel place = placeOf(patch);
  return {axes_[0].startOf(place[0]), axes_[1].startOf(place[1]), axes_[2].startOf(place[2])};
}

std::int64_t PatchGrid::nearestTo(const Voxel& voxel) const {
  std::int64_t patch = 0;
  for (int i = 0; i < 3; ++i) {
    const PatchAxis& axis = axes_[i];
    const std::int64_t twice = 2 * (voxel[i] + axis.before) + 1 - axis.kernel + axis.stride;
    patch = patch * axis.count + std::clamp<std::int64_t>(twice / (2 * axis.stride), 0, axis.count - 1);
  }
  return patch;
}

void PatchGrid::appendPatch(std::int64_t patch, std::string& out) const {
  const Voxel corner = cornerOf(patch);
  for (std::int64_t z = 0; z < axes_[0].kernel; ++z) {
    for (std::int64_t y = 0; y < axes_[1].kernel; ++y) appendLine({corner[0] + z, corner[1] + y, corner[2]}, out);
  }
}

void PatchGrid::appendLine(Voxel start, std::string& out) const {
  const Tensor& tensor = volume_.tensor();
  const std::int64_t each = elementBytes(tensor.dtype());
  const std::int64_t voxelBytes = each * volume_.channels();
  const std::size_t end = out.size() + axes_[2].kernel * voxelBytes;
  const std::int64_t skipped = std::max<std::int64_t>(0, -start[2]);
  const std::int64_t inside = std::min(start[2] + axes_[2].kernel, axes_[2].size) - start[2] - skipped;
  start[2] += skipped;
  if (inside > 0 && volume_.contains(start)) {
    out.append(skipped * voxelBytes, '\0');
    if (volume_.channelsAreLast()) out += tensor.bytes().substr(volume_.indexOf(start, 0) * each, inside * voxelBytes);
    for (std::int64_t x = 0; !volume_.channelsAreLast() && x < inside; ++x, ++start[2]) {
      for (std::int64_t channel = 0; channel < volume_.channels(); ++channel)
        out += tensor.element(volume_.indexOf(start, channel));
    }
  }
  out.resize(end);
}

std::int64_t PatchGrid::uncoveredVoxels() const {
  std::int64_t covered = 1;
  for (const PatchAxis& axis : axes_) {
    std::int64_t places = 0;
    for (std::int64_t place = 0; place < axis.size; ++place) places += axis.covers(place) ? 1 : 0;
    covered *= places;
  }
  return volume_.voxels() - covered;
}

/// One pass that remembers, along each axis in turn, the last place at which it saw a label.
Result<std::int64_t> PatchGrid::countLabelled(const Volume& labels, const Job& job) const {
  const PatchAxis& depth = axes_[0];
  const PatchAxis& height = axes_[1];
  const PatchAxis& width = axes_[2];
  std::int64_t labelled = 0;
  std::vector<double> line(width.size);
  std::vector<std::int64_t> lastPlane(height.count * width.count, -1);
  for (std::int64_t z = 0, layer = 0; z < depth.size; ++z) {
    if (job.stopRequested()) return cancelled();
    std::vector<std::int64_t> lastRow(width.count, -1);
    for (std::int64_t y = 0, row = 0; y < height.size; ++y) {
      labels.tensor().readNumbers(labels.indexOf({z, y, 0}, 0), labels.channelRun(0).step, line);
      for (std::int64_t x = 0, column = 0, last = -1; x < width.size; ++x) {
        if (line[x] < 0 || line[x] > 0) last = x;
        closePatches(width, x, column,
                     [&](std::int64_t i, std::int64_t start) { lastRow[i] = last >= start ? y : lastRow[i]; });
      }
      closePatches(height, y, row, [&](std::int64_t j, std::int64_t start) {
        for (std::int64_t i = 0; i < width.count; ++i) {
          if (lastRow[i] >= start) lastPlane[j * width.count + i] = z;
        }
      });
    }
    closePatches(depth, z, layer, [&](std::int64_t, std::int64_t start) {
      labelled += std::ranges::count_if(lastPlane, [&](std::int64_t last) { return last >= start; });
    });
  }
  return labelled;
}

Result<PatchBatch> PatchBatch::of(const Tensor& tensor, bool channelsFirst, const PatchOptions& options) {
  if (tensor.size() == 0) return fail("{} holds no voxels", formatShape(tensor.shape()));
  PatchBatch batch{.dtype = tensor.dtype()};
  const std::int64_t items = tensor.shape().size() == 5 ? tensor.shape()[0] : 1;
  for (std::int64_t item = 0; item < items; ++item) {
    RL_ASSIGN(const Volume volume, Volume::of(tensor, channelsFirst, item));
    RL_ASSIGN(PatchGrid grid, PatchGrid::over(volume, options));
    batch.grids.push_back(std::move(grid));
  }
  batch.shape = batch.grids.front().outputShape(items);
  return batch;
}

Result<Tensor> PatchBatch::extract() const {
  RL_ASSIGN(const std::int64_t count, countValues(shape, dtype));
  std::string bytes;
  bytes.reserve(count * elementBytes(dtype));
  for (const PatchGrid& grid : grids) {
    for (std::int64_t patch = 0; patch < grid.count(); ++patch) grid.appendPatch(patch, bytes);
  }
  return Tensor(dtype, std::move(bytes)).reshaped(shape);
}

}  // namespace rl
