#pragma once

#include "core/container/container.h"

namespace rl {

/// A record's key is the offset of its header, in uncompressed bytes.
Result<ContainerPtr> openTfRecord(const StoredFilePtr& file, const ContainerOptions& options, const Job& job);

}  // namespace rl
