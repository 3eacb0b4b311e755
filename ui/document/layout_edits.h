#pragma once

#include "core/edit/edited_dataset.h"

namespace rl::ui {

/// The files that are read as `shard` is, and so are corrected along with it.
std::vector<std::size_t> shardsSharingLayout(const RecordSource& source, std::size_t shard);
/// Gives those files another layout.
Edit editOfLayout(const RecordSource& source, std::size_t shard, Layout layout);

}  // namespace rl::ui
