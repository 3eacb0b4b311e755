#pragma once

#include <vector>

#include "core/dataset/dataset.h"

namespace rl {

/// Gives each shard the label map that the user chose, or else its TFDS label files, or else the nearest one: in its
/// own folder, or in one above, up to the folder that was opened and at least one level. A chosen map that cannot be
/// read is an error; every other problem becomes a notice. `firstId` numbers a plain list of names.
Result<LabelMaps> findLabelMaps(const Dataset& dataset, const Layout& layout, std::int64_t firstId,
                                std::vector<Notice>& notices);

}  // namespace rl
