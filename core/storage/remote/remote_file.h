#pragma once

#include "core/storage/remote/service.h"
#include "core/storage/stored_file.h"

namespace rl::remote {

/// What is at a location now, or was some seconds ago.
Result<Entry> lookUp(const Location& location);

/// One version of an object. Reads in sequence are fetched ahead, in parallel ranges. What has been fetched stays in
/// memory for a while, and then in a temporary file while there is room, so that a later pass need not fetch it again.
/// All who have one version open share that.
StoredFilePtr makeRemoteFile(const Location& location, const Object& object);

}  // namespace rl::remote
