#pragma once

#include <ctime>

#include "core/storage/stored_file.h"

namespace rl {

/// Maps a whole file read-only, so that reads make no copy. It holds no descriptor.
///
/// If another program truncates the file, bytes that were read turn to zeros instead of raising SIGBUS, and further
/// reads fail.
Result<StoredFilePtr> mapFile(const Location& path);

inline std::int64_t nanosecondsOf(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

}  // namespace rl
