#pragma once

#include <string>

#include "core/tensor/volumes/volume.h"

/// tf.extract_volume_patches, by arithmetic: no more than one patch is ever held.
namespace rl {

enum class Padding { Same, Valid };
inline constexpr EnumNames<Padding, 2> kPaddingNames{{"SAME", "VALID"}};

struct PatchOptions {
  Voxel ksizes{1, 1, 1};
  Voxel strides{1, 1, 1};
  Padding padding = Padding::Valid;

  bool operator==(const PatchOptions&) const = default;
};

/// The patches along one axis.
struct PatchAxis {
  std::int64_t size = 0;  ///< of the volume
  std::int64_t kernel = 1;
  std::int64_t stride = 1;
  std::int64_t count = 0;
  std::int64_t before = 0;  ///< padding. SAME makes it negative, and so skips voxels, if strides exceed patches

  std::int64_t startOf(std::int64_t patch) const { return patch * stride - before; }
  /// Past the last patch.
  std::int64_t end() const { return count == 0 ? 0 : startOf(count - 1) + kernel; }
  bool covers(std::int64_t place) const;
};

class PatchGrid {
 public:
  /// Fails where TensorFlow does, and if one patch would pass the limit on a tensor.
  static Result<PatchGrid> over(const Volume& volume, const PatchOptions& options);

  const PatchAxis& axis(int number) const { return axes_[number]; }
  std::int64_t count() const { return axes_[0].count * axes_[1].count * axes_[2].count; }
  /// Of TensorFlow's result for this many volumes.
  Shape outputShape(std::int64_t batch = 1) const;
  std::int64_t patchBytes() const { return patchValues_ * elementBytes(volume_.tensor().dtype()); }

  /// Patches are numbered in the order of the result.
  Voxel placeOf(std::int64_t patch) const;
  /// Its first voxel, which may lie in the padding.
  Voxel cornerOf(std::int64_t patch) const;
  /// The patch whose centre is nearest. There must be one.
  std::int64_t nearestTo(const Voxel& voxel) const;

  /// Its values as they lie in the result.
  void appendPatch(std::int64_t patch, std::string& out) const;

  std::int64_t uncoveredVoxels() const;
  /// How many patches hold a voxel that is not 0 in `labels`, a volume of the same size.
  Result<std::int64_t> countLabelled(const Volume& labels, const Job& job) const;

 private:
  explicit PatchGrid(Volume volume) : volume_(std::move(volume)) {}
  void appendLine(Voxel start, std::string& out) const;

  Volume volume_;
  std::array<PatchAxis, 3> axes_;
  std::int64_t patchValues_ = 0;
};

/// The patches of each volume in a tensor of three to five dimensions, with the shape of them all.
struct PatchBatch {
  std::vector<PatchGrid> grids;
  DType dtype = DType::Float32;
  Shape shape;

  static Result<PatchBatch> of(const Tensor& tensor, bool channelsFirst, const PatchOptions& options);
  /// The whole result, within the limit on a tensor.
  Result<Tensor> extract() const;
};

}  // namespace rl
