#include "core/io/append_file.h"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

#include "core/io/output_file.h"

namespace rl {

Result<> writeDurably(const Location& path, const std::vector<Patch>& patches) {
  const Descriptor file(::open(path.local().c_str(), O_WRONLY | O_CLOEXEC));
  const auto write = [&](const Patch& patch) {
    return ::lseek(file.get(), static_cast<off_t>(patch.offset), SEEK_SET) >= 0 && writeFully(file, patch.bytes);
  };
  if (!file || !std::ranges::all_of(patches, write) || ::fdatasync(file.get()) != 0)
    return systemFailure(path, "cannot write");
  return {};
}

Result<std::optional<Descriptor>> tryLock(const Location& path, std::span<const std::uint64_t> keys) {
  RL_TRY(createFolders(path.parent(), path.parent()));
  Descriptor file(::open(path.local().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return systemFailure(path, "cannot create");
  // A byte for each key, so that one descriptor serves thousands of them.
  for (const std::uint64_t key : keys) {
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(key >> 2), .l_len = 1};
    if (::fcntl(file.get(), F_OFD_SETLK, &byte) == 0) continue;
    if (errno == EAGAIN || errno == EACCES) return std::optional<Descriptor>();
    return systemFailure(path, "cannot lock");
  }
  return std::optional(std::move(file));
}

}  // namespace rl
