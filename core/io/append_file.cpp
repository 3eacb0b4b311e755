#include "core/io/append_file.h"

#include <cerrno>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/io/output_file.h"

namespace rl {

Result<> appendDurably(const fs::path& path, std::string_view bytes) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
  if (!file || !writeFully(file, bytes) || ::fdatasync(file.get()) != 0) return systemFailure(path, "cannot write");
  return {};
}

Result<std::optional<Descriptor>> tryLock(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) return fail("{}: cannot create: {}", displayPath(path.parent_path()), error.message());
  Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!file) return systemFailure(path, "cannot create");
  if (::flock(file.get(), LOCK_EX | LOCK_NB) == 0) return std::optional(std::move(file));
  if (errno == EWOULDBLOCK) return std::optional<Descriptor>();
  return systemFailure(path, "cannot lock");
}

}  // namespace rl
