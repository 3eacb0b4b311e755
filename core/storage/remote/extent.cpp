#include "core/storage/remote/extent.h"

#include <deque>

#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <QThread>
#include <QThreadPool>

#include "core/base/text.h"
#include "core/storage/local/local_storage.h"
#include "core/storage/remote/transfers.h"

namespace rl::remote {
namespace {

constexpr int kParallelRanges = 16;
constexpr std::uint64_t kMostWithoutRanges = 64 << 20;

/// A file without a name, so that nothing is left however the process ends. It takes half of the free room at most.
class Overflow {
 public:
  static Overflow& file() {
    static auto* const only = new Overflow;  // outlives every thread
    return *only;
  }

  std::optional<std::uint64_t> add(std::string_view bytes) {
    struct statvfs disk{};
    if (::fstatvfs(file_.get(), &disk) != 0 || disk.f_bavail * disk.f_frsize < held_ + bytes.size())
      return std::nullopt;
    const std::uint64_t place = end_.fetch_add((bytes.size() + 4095) / 4096 * 4096);
    held_ += bytes.size();
    if (::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(place)) == std::ssize(bytes)) return place;
    remove(place, bytes.size());
    return std::nullopt;
  }

  bool read(std::uint64_t place, std::span<char> into) const {
    return ::pread(file_.get(), into.data(), into.size(), static_cast<off_t>(place)) == std::ssize(into);
  }

  void remove(std::uint64_t place, std::uint64_t size) {
    ::fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(place),
                static_cast<off_t>(size));
    held_ -= size;
  }

 private:
  // Not /tmp, which is often memory.
  Descriptor file_{::open(settingOf({"TMPDIR"}, "/var/tmp").c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)};
  std::atomic<std::uint64_t> end_ = 0;
  std::atomic<std::uint64_t> held_ = 0;
};

/// Bounds the memory that extents take together, by putting away the earliest.
void admit(const std::shared_ptr<Extent>& extent) {
  struct Held {
    std::mutex mutex;
    std::deque<std::pair<std::weak_ptr<Extent>, std::uint64_t>> extents;
    std::uint64_t bytes = 0;
    std::uint64_t most = std::uint64_t{96 << 20} * std::clamp(QThread::idealThreadCount(), 2, 16);
  };
  static auto* const held = new Held;  // outlives every thread
  std::unique_lock lock(held->mutex);
  held->extents.emplace_back(extent, extent->size);
  held->bytes += extent->size;
  while (held->bytes > held->most && held->extents.size() > 1) {
    const auto [earliest, size] = held->extents.front();
    held->extents.pop_front();
    held->bytes -= size;
    lock.unlock();
    if (const auto alive = earliest.lock()) alive->putAway();
    lock.lock();
  }
}

class Fetchers : public QThreadPool {
 public:
  Fetchers() { setMaxThreadCount(kParallelRanges); }
  Fetchers(const Fetchers&) = delete;
  Fetchers& operator=(const Fetchers&) = delete;
  ~Fetchers() override {
    clear();
    while (!waitForDone(10)) interruptTransfers();
  }
};

/// Some bytes from `offset` on, and `size` at most.
Result<std::string> fetchOnce(const ObjectVersion& source, std::uint64_t offset, std::uint64_t size) {
  const Service& service = serviceOf(source.location);
  const Object& object = source.object;
  const Request range{
      .headers = {fmt::format("Range: bytes={}-{}", offset, offset + size - 1)},
      .mostBytes = std::max<std::uint64_t>(object.size <= kMostWithoutRanges ? offset + size : size, 4096)};
  RL_ASSIGN(Reply reply, inFile(source.location, service.get(source.location, object, range)));
  if (reply.status == 404 || reply.status == 412 || reply.status == 416) return source.changed();
  if (!reply.isGood()) return failAt(source.location, ErrorCode::System, "{}", failureOf(reply).value().cause);
  const std::string version = service.versionIn(reply);
  const std::string_view stated = reply.header(reply.status == 206 ? "content-range" : "content-length");
  const auto total = parseInt(stated.substr(stated.find('/') + 1));
  if ((!version.empty() && !object.version.empty() && version != object.version) ||
      (total && std::cmp_not_equal(*total, object.size)))
    return source.changed();
  if (reply.status == 206) {
    const bool startsRight = stated.starts_with(fmt::format("bytes {}-", offset));
    reply.body.resize(startsRight ? std::min<std::size_t>(reply.body.size(), size) : 0);
    return std::move(reply.body);
  }
  if (offset > 0 && object.size > kMostWithoutRanges) {
    return failAt(source.location, ErrorCode::System,
                  "the server sends only whole files, which may then have {} at most",
                  formatByteLimit(kMostWithoutRanges));
  }
  return reply.body.substr(std::min<std::size_t>(offset, reply.body.size()), size);
}

/// A short reply is never the end of the file, whose size is known.
Result<std::string> fetchRange(const ObjectVersion& source, std::uint64_t offset, std::uint64_t size) {
  constexpr int kMostUseless = 5;
  std::string bytes;
  for (int useless = 0; bytes.size() < size;) {
    RL_ASSIGN(std::string more, fetchOnce(source, offset + bytes.size(), size - bytes.size()));
    if (more.empty() && ++useless == kMostUseless)
      return failAt(source.location, ErrorCode::System, "the server does not send the bytes that it is asked for");
    bytes.empty() ? bytes = std::move(more) : bytes += more;
  }
  return bytes;
}

}  // namespace

Extent::~Extent() {
  if (state_ == State::OnDisk) Overflow::file().remove(placeOnDisk_, size);
}

void Extent::expect() {
  static Fetchers fetchers;
  const std::scoped_lock lock(mutex_);
  if (state_ != State::Missing) return;
  state_ = State::Queued;
  fetchers.start([wanted = weak_from_this()] {
    const auto self = wanted.lock();
    if (!self) return;
    std::unique_lock own(self->mutex_);
    if (self->state_ == State::Queued) std::ignore = self->fetch(own);  // whoever reads it will try again
  });
}

void Extent::adopt(std::string bytes) {
  std::unique_lock lock(mutex_);
  if (state_ <= State::Queued && bytes.size() == size) keep(std::move(bytes), lock);
}

Result<> Extent::appendTo(std::string& out, std::uint64_t from, std::uint64_t count) {
  std::unique_lock lock(mutex_);
  while (state_ < State::InMemory) {
    arrived_.wait(lock, [&] { return state_ != State::Coming; });
    if (state_ <= State::Queued) RL_TRY(fetch(lock));
  }
  if (state_ == State::InMemory) {
    out.append(bytes_, from - offset, count);
    return {};
  }
  lock.unlock();
  out.resize(out.size() + count);
  if (Overflow::file().read(placeOnDisk_ + from - offset, std::span(out).last(count))) return {};
  return failAt(source_->location, ErrorCode::System, "its temporary copy cannot be read");
}

bool Extent::isMissing() const {
  const std::scoped_lock lock(mutex_);
  return state_ == State::Missing;
}

void Extent::putAway() {
  const std::scoped_lock lock(mutex_);
  if (state_ != State::InMemory) return;
  const auto place = keepsCopies() ? Overflow::file().add(bytes_) : std::nullopt;
  state_ = place ? State::OnDisk : State::Missing;
  placeOnDisk_ = place.value_or(0);
  std::string().swap(bytes_);
}

Result<> Extent::fetch(std::unique_lock<std::mutex>& lock) {
  state_ = State::Coming;
  lock.unlock();
  Result<std::string> bytes = catchingOutOfMemory([&] { return fetchRange(*source_, offset, size); });
  lock.lock();
  state_ = State::Missing;
  arrived_.notify_all();
  RL_TRY(bytes);
  keep(std::move(*bytes), lock);
  return {};
}

void Extent::keep(std::string bytes, std::unique_lock<std::mutex>& lock) {
  bytes_ = std::move(bytes);
  state_ = State::InMemory;
  lock.unlock();
  admit(shared_from_this());
  lock.lock();
}

}  // namespace rl::remote
