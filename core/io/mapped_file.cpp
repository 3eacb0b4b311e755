#include "core/io/mapped_file.h"

#include <cerrno>
#include <chrono>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/io/bus_guard.h"

namespace rl {
namespace {

std::int64_t nanosecondsOf(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::uint64_t startOfPage(std::uint64_t offset) {
  static const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  return offset / page * page;
}

}  // namespace

Result<std::shared_ptr<const MappedFile>> MappedFile::open(const fs::path& path) {
  // O_NONBLOCK keeps a named pipe from blocking before it can be refused.
  const Descriptor descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!descriptor || ::fstat(descriptor.get(), &status) != 0) return systemFailure(path);
  if (S_ISDIR(status.st_mode)) return fail("{}: is a folder, not a file", displayPath(path));
  if (!S_ISREG(status.st_mode)) return fail("{}: is a pipe or device; save it to a file first", displayPath(path));

  auto file = std::make_shared<MappedFile>();
  file->path_ = path;
  file->identity_ = {status.st_ino, nanosecondsOf(status.st_mtim), nanosecondsOf(status.st_ctim)};
  const auto now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  const bool wholeSeconds = status.st_ctim.tv_nsec == 0;
  file->fresh_ = std::abs(now - file->identity_.changedNanoseconds) < (wholeSeconds ? 3'000'000'000 : 20'000'000);
  const auto size = static_cast<std::size_t>(status.st_size);
  if (size == 0) return file;
  // Nothing is written, so a private mapping costs no more; and FUSE with direct_io refuses a shared one.
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor.get(), 0);
  if (address == MAP_FAILED) return systemFailure(path, "cannot map");
  file->bytes_ = {static_cast<const char*>(address), size};
  file->guard_ = guardRange(file->bytes_);
  return file;
}

MappedFile::~MappedFile() {
  if (!guard_) return;
  releaseRange(guard_);
  ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

std::string MappedFile::identity() const {
  return fmt::format("{} {} {} {} {}", resolvedPath(path_).native(), identity_.inode, bytes_.size(),
                     identity_.modifiedNanoseconds, identity_.changedNanoseconds);
}

void MappedFile::readSparsely() const {
  sparse_ = ::madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_RANDOM) == 0;
}

void MappedFile::fetch(std::uint64_t offset, std::uint64_t size) const {
  constexpr std::uint64_t kStep = 128 << 10;  // one call reads no more than the device's read-ahead, which may be this
  const std::uint64_t end = std::min<std::uint64_t>(offset + size, bytes_.size());
  for (std::uint64_t at = startOfPage(offset); at < end; at += kStep)
    ::madvise(const_cast<char*>(bytes_.data()) + at, std::min(kStep, end - at), MADV_WILLNEED);
}

void MappedFile::release(std::uint64_t offset, std::uint64_t size) const {
  const std::uint64_t start = startOfPage(offset);
  const std::uint64_t end = std::min<std::uint64_t>(offset + size, bytes_.size());
  if (isReadSparsely() && start < end) ::madvise(const_cast<char*>(bytes_.data()) + start, end - start, MADV_DONTNEED);
}

bool MappedFile::faulted() const {
  return guard_ && guard_->faulted.load(std::memory_order_acquire);
}

Result<> MappedFile::checkUnchanged() const {
  struct stat status{};
  const std::string name = displayPath(path_);
  if (::stat(path_.c_str(), &status) != 0) {
    return errno == ENOENT ? fail("{}: the file was removed while it was open", name) : systemFailure(path_);
  }
  const auto size = static_cast<std::uint64_t>(status.st_size);
  if (status.st_ino != identity_.inode) return fail("{}: the file was replaced while it was open", name);
  if (size < bytes_.size()) {
    const auto [before, after] = formatBytesApart(bytes_.size(), size);
    return fail("{}: the file was cut from {} to {} while it was open", name, before, after);
  }
  if (size != bytes_.size() || nanosecondsOf(status.st_mtim) != identity_.modifiedNanoseconds) {
    return fail("{}: the file was changed while it was open", name);
  }
  if (faulted()) return fail("{}: the file could not be read; it was rewritten, or its disk is failing", name);
  return {};
}

}  // namespace rl
