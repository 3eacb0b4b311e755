#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/base/result.h"
#include "core/storage/local/local_storage.h"

namespace rl {

struct Patch {
  std::uint64_t offset = 0;
  std::string_view bytes;
};
/// Writes into an existing file, in order, and returns once the bytes are on the disk.
Result<> writeDurably(const Location& path, const std::vector<Patch>& patches);

/// Locks all of `keys` or none, among those who use `path`, which is created with its folder. The locks last as long as
/// the descriptor, and so end with the process however that ends. Nothing if someone else holds one.
Result<std::optional<Descriptor>> tryLock(const Location& path, std::span<const std::uint64_t> keys);

}  // namespace rl
