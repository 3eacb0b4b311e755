#pragma once

#include <optional>
#include <string_view>

#include "core/base/result.h"
#include "core/io/files.h"

namespace rl {

/// Adds to the end of an existing file, and returns once the bytes are on the disk.
Result<> appendDurably(const fs::path& path, std::string_view bytes);

/// Takes an exclusive lock on `path`, creating the file and its folder. The lock lasts as long as the descriptor, and
/// so ends with the process however that ends. Nothing if someone else holds it.
Result<std::optional<Descriptor>> tryLock(const fs::path& path);

}  // namespace rl
