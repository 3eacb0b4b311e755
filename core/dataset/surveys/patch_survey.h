#pragma once

#include "core/dataset/record_source.h"
#include "core/tensor/volumes/patches.h"

namespace rl {

/// What cutting volumes into patches gives, added up.
struct PatchCounts {
  std::int64_t volumes = 0;
  std::int64_t patches = 0;
  std::int64_t bytes = 0;
  std::int64_t voxels = 0;
  std::int64_t uncoveredVoxels = 0;
  std::int64_t patchesWithLabelVolume = 0;
  std::int64_t labelledPatches = 0;
  std::int64_t skipped = 0;  ///< records without such a volume, or that TensorFlow would refuse

  void add(const PatchCounts& other);
};

/// Over the volumes under `key`, in all records that are not dropped.
Result<PatchCounts> surveyPatches(const RecordSource& source, const std::string& key, const PatchOptions& options,
                                  Job& job);

}  // namespace rl
