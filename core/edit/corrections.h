#pragma once

#include "core/dataset/record_source.h"
#include "core/edit/edit.h"

/// The edits that correct how whole files are read, or were written.
namespace rl {

namespace vision {
struct Misplacement;
}

/// The files that are read as `shard` is, and so are corrected along with it.
std::vector<std::size_t> shardsSharingLayout(const RecordSource& source, std::size_t shard);
/// Gives those files another layout.
Edit editOfLayout(const RecordSource& source, std::size_t shard, Layout layout);

/// Puts the boxes of a misplaced split where they belong.
Edit editFor(const vision::Misplacement& misplacement, const RecordSource& source);

}  // namespace rl
