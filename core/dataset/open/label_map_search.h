#pragma once

#include <vector>

#include "core/dataset/dataset.h"

namespace rl {

/// Gives each shard the label map that the user chose, or else its TFDS label files, or else the nearest one: in its
/// own folder, or in one above, up to the folder that was opened and at least one level. A chosen map that cannot be
/// read is an error; every other problem becomes a notice. `firstIds` number a plain list of names, for each shard.
Result<LabelMaps> findLabelMaps(const Dataset& dataset, const Layouts& layouts, std::span<const std::int64_t> firstIds,
                                std::vector<Notice>& notices);

}  // namespace rl
