#include <atomic>
#include <chrono>
#include <csignal>
#include <mutex>
#include <vector>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/storage/local/local_storage.h"

namespace rl {
namespace {

/// A mapping that the SIGBUS handler looks after: on a fault inside it, the handler maps zeros over the whole range,
/// sets `faulted` and lets the read go on. A fault anywhere else is passed to the previous handler.
struct GuardedRange {
  std::atomic<std::uintptr_t> begin = 0;
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> faulted = false;
  GuardedRange* next = nullptr;
};

// The handler may walk this list at any moment and can take no lock, so its nodes are reused but never freed.
std::atomic<GuardedRange*> allRanges = nullptr;
struct sigaction previousAction;

void onBusError(int /*signal*/, siginfo_t* info, void* /*context*/) {
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  for (GuardedRange* range = allRanges; range != nullptr; range = range->next) {
    const std::uintptr_t begin = range->begin;
    const std::size_t size = range->size;
    if (begin == 0 || address - begin >= size || range->begin != begin) continue;
    range->faulted = true;
    const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
    if (::mmap(reinterpret_cast<void*>(begin), size, PROT_READ, flags, -1, 0) != MAP_FAILED) return;
  }
  ::sigaction(SIGBUS, &previousAction, nullptr);
  ::raise(SIGBUS);
}

struct SpareRanges {
  SpareRanges() {
    struct sigaction action{};
    action.sa_sigaction = onBusError;
    action.sa_flags = SA_SIGINFO;
    ::sigaction(SIGBUS, &action, &previousAction);
  }

  std::mutex mutex;
  std::vector<GuardedRange*> ranges;
};

SpareRanges& spareRanges() {
  static auto* const spare = new SpareRanges;  // outlives every static that might still hold a mapping
  return *spare;
}

/// `mapping` must be a whole mapping, and be released before it is unmapped.
GuardedRange* guardRange(std::string_view mapping) {
  SpareRanges& spare = spareRanges();
  const std::scoped_lock lock(spare.mutex);
  if (spare.ranges.empty()) {
    allRanges = new GuardedRange{.next = allRanges};
    spare.ranges.push_back(allRanges);
  }
  GuardedRange* range = spare.ranges.back();
  spare.ranges.pop_back();
  range->faulted = false;
  range->size = mapping.size();
  range->begin = reinterpret_cast<std::uintptr_t>(mapping.data());
  return range;
}

void releaseRange(GuardedRange* range) {
  SpareRanges& spare = spareRanges();
  const std::scoped_lock lock(spare.mutex);
  range->begin = 0;
  spare.ranges.push_back(range);
}

/// Whether it was written so lately that a further change might leave its times as they are.
bool isFresh(const struct stat& status) {
  const auto now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  const bool wholeSeconds = status.st_ctim.tv_nsec == 0;
  return std::abs(now - nanosecondsOf(status.st_ctim)) < (wholeSeconds ? 3'000'000'000 : 20'000'000);
}

class MappedFile final : public StoredFile {
 public:
  MappedFile(const Location& path, const struct stat& status, std::string_view bytes)
      : StoredFile(path, bytes.size()),
        status_(status),
        fresh_(isFresh(status)),
        bytes_(bytes),
        guard_(guardRange(bytes)) {}

  /// Mapping a tiny file costs far more than reading it, and unmapping it interrupts every core.
  MappedFile(const Location& path, const struct stat& status, std::string copy)
      : StoredFile(path, copy.size()),
        status_(status),
        fresh_(isFresh(status)),
        copy_(std::move(copy)),
        bytes_(copy_) {}

  ~MappedFile() override {
    if (!guard_) return;
    releaseRange(guard_);
    ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }

  std::string version() const override {
    if (fresh_) return {};
    // Unlike the time of modification, that of the last change cannot be set back.
    return fmt::format("{} {} {} {} {}", resolvedPath(location()).text(), status_.st_ino, size(),
                       nanosecondsOf(status_.st_mtim), nanosecondsOf(status_.st_ctim));
  }

  Result<std::string_view> read(std::uint64_t offset, std::size_t size, std::string& /*scratch*/) const override {
    if (faulted()) RL_TRY(checkUnchanged());
    return bytes_.substr(std::min<std::uint64_t>(offset, bytes_.size()), size);
  }

  Result<> checkUnchanged() const override {
    const auto changed = [&](std::string_view how) {
      return failAt(location(), ErrorCode::SourceChanged, "the file was {} while it was open", how);
    };
    struct stat now{};
    if (::stat(location().local().c_str(), &now) != 0)
      return errno == ENOENT ? changed("removed") : systemFailure(location());
    const auto sizeNow = static_cast<std::uint64_t>(now.st_size);
    if (now.st_ino != status_.st_ino) return changed("replaced");
    if (sizeNow < size()) {
      const auto [before, after] = formatBytesApart(size(), sizeNow);
      return changed(fmt::format("cut from {} to {}", before, after));
    }
    if (sizeNow != size() || nanosecondsOf(now.st_mtim) != nanosecondsOf(status_.st_mtim)) return changed("changed");
    if (!faulted()) return {};
    return failAt(location(), ErrorCode::SourceChanged,
                  "the file could not be read; it was rewritten, or its disk is failing");
  }

  void readSparsely() const override { sparse_ = advise(0, size(), MADV_RANDOM); }
  bool isReadSparsely() const override { return sparse_; }

  void expect(std::uint64_t offset, std::uint64_t size) const override {
    constexpr std::uint64_t kStep = 128 << 10;  // one call reads no more than the device's read-ahead
    constexpr std::uint64_t kCacheLine = 64;
    constexpr std::uint64_t kMostPrefetched = 4 << 10;
    const std::uint64_t end = std::min(offset + size, this->size());
    if (sparse_) {
      for (std::uint64_t at = offset; at < end; at += kStep) advise(at, std::min(at + kStep, end), MADV_WILLNEED);
      return;
    }
    for (std::uint64_t at = offset; at < std::min(end, offset + kMostPrefetched); at += kCacheLine)
      __builtin_prefetch(bytes_.data() + at, 0, 2);
  }

  /// Left to the end, one thread would unmap the pages of the whole file.
  void release(std::uint64_t offset, std::uint64_t size) const override {
    if (sparse_) advise(offset, std::min(offset + size, this->size()), MADV_DONTNEED);
  }

 private:
  bool faulted() const { return guard_ && guard_->faulted.load(std::memory_order_acquire); }

  bool advise(std::uint64_t from, std::uint64_t end, int advice) const {
    static const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
    from -= from % page;
    return guard_ && from < end && ::madvise(const_cast<char*>(bytes_.data()) + from, end - from, advice) == 0;
  }

  struct stat status_;
  bool fresh_;
  std::string copy_;
  std::string_view bytes_;
  GuardedRange* guard_ = nullptr;
  mutable std::atomic<bool> sparse_ = false;
};

}  // namespace

Result<StoredFilePtr> mapFile(const Location& path) {
  // O_NONBLOCK keeps a named pipe from blocking before it can be refused.
  const Descriptor descriptor(::open(path.local().c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!descriptor || ::fstat(descriptor.get(), &status) != 0) return systemFailure(path);
  if (S_ISDIR(status.st_mode)) return failAt(path, "is a folder, not a file");
  if (!S_ISREG(status.st_mode)) return failAt(path, "is a pipe or device; save it to a file first");
  const auto size = static_cast<std::size_t>(status.st_size);
  constexpr std::size_t kMostCopied = 4096;
  if (std::string copy(size <= kMostCopied ? size : 0, '\0');
      size == 0 || (!copy.empty() && ::pread(descriptor.get(), copy.data(), size, 0) == std::ssize(copy)))
    return std::make_shared<MappedFile>(path, status, std::move(copy));
  // Nothing is written, so a private mapping costs no more; and FUSE with direct_io refuses a shared one.
  void* address = size == 0 ? nullptr : ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor.get(), 0);
  if (address == MAP_FAILED) return systemFailure(path, "cannot map");
  return std::make_shared<MappedFile>(path, status, std::string_view(static_cast<const char*>(address), size));
}

}  // namespace rl
