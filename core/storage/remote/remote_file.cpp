#include "core/storage/remote/remote_file.h"

#include <set>

#include "core/storage/remote/extent.h"
#include "core/storage/remote/transfers.h"

namespace rl::remote {
namespace {

constexpr std::uint64_t kBlock = 32 << 10;  // requests start and end at multiples of it
constexpr std::uint64_t kLargestRange = 8 << 20;
constexpr std::uint64_t kLeastRun = 3 << 20;  // a screenful of photos is no run yet
constexpr std::uint64_t kMostAhead = 48 << 20;

class RemoteFile final : public StoredFile {
 public:
  RemoteFile(const Location& location, const Object& object)
      : StoredFile(location, object.size), source_(std::make_shared<ObjectVersion>(location, object)) {}

  std::string version() const override {
    const std::string& tag = source_->object.version;
    return tag.empty() ? "" : fmt::format("{} {} {}", location().text(), tag, size());
  }

  Result<std::string_view> read(std::uint64_t offset, std::size_t count, std::string& scratch) const override {
    scratch.clear();
    if (offset >= size() || count == 0) return scratch;
    const std::uint64_t end = offset + std::min<std::uint64_t>(count, size() - offset);
    const ByteCache* cache = version().empty() ? nullptr : KeptReads::current();
    const Extents extents = cover(offset, end, cache);
    for (const auto& later : std::span(extents).subspan(1)) later->expect();
    if (!cache) readAhead(offset, end);
    Result<> outcome = copy(extents, offset, end, scratch);
    if (outcome && cache) outcome = keepIn(*cache, offset, end);
    if (outcome) return scratch;
    if (outcome.error().code == ErrorCode::SourceChanged) hasChanged_ = true;
    return noteFailure(outcome.error());
  }

  Result<> checkUnchanged() const override {
    if (hasChanged_) return source_->changed();
    const Result<Entry> now = lookUp(location());
    if (!now && now.error().code != ErrorCode::NotFound) return Failure(now.error());
    const bool isSame =
        now && now->object && now->object->size == size() && now->object->version == source_->object.version;
    return isSame ? Result<>() : source_->changed();
  }

  bool isRemote() const override { return true; }

  std::uint64_t bytesToFetch(std::uint64_t offset, std::uint64_t count) const override {
    const std::uint64_t end = std::min(offset + count, size());
    std::uint64_t missing = end - std::min(offset, end);
    for (const auto& extent : existing(offset, end)) {
      if (!extent->isMissing())
        missing -= std::min(end, extent->offset + extent->size) - std::max(offset, extent->offset);
    }
    return missing;
  }

  void expect(std::uint64_t offset, std::uint64_t count) const override {
    const ByteCache* cache = version().empty() ? nullptr : KeptReads::current();
    if (cache) {
      // The cache has whatever was read of these bytes the last time. The rest will not be read this time either.
      const std::string mark = fmt::format("{}\nexpected {} from {}", version(), count, offset);
      if (cache->read(mark)) return;
      cache->write(mark, "");
    }
    for (const auto& extent : cover(offset, std::min(offset + std::min(count, kMostAhead), size()), cache))
      extent->expect();
  }

  void release(std::uint64_t offset, std::uint64_t count) const override {
    for (const auto& extent : existing(offset, offset + count)) {
      if (extent->offset >= offset && extent->offset + extent->size <= offset + count) extent->putAway();
    }
  }

 private:
  using Extents = std::vector<std::shared_ptr<Extent>>;

  /// Reads that have followed one another.
  struct Run {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t expected = 0;
  };

  static Result<> copy(const Extents& extents, std::uint64_t offset, std::uint64_t end, std::string& out) {
    for (const auto& extent : extents) {
      const std::uint64_t from = std::max(offset, extent->offset);
      RL_TRY(extent->appendTo(out, from, std::min(end, extent->offset + extent->size) - from));
    }
    return {};
  }

  Extents existing(std::uint64_t offset, std::uint64_t end) const {
    Extents found;
    const std::scoped_lock lock(mutex_);
    for (auto each = byEnd_.upper_bound(offset); offset < end && each != byEnd_.end() && each->second->offset < end;
         ++each)
      found.push_back(each->second);
    return found;
  }

  /// The extents that hold these bytes, with new ones where there was a gap.
  Extents cover(std::uint64_t offset, std::uint64_t end, const ByteCache* cache = nullptr) const {
    if (cache) restoreFrom(*cache, offset, end);
    Extents extents;
    const std::scoped_lock lock(mutex_);
    const std::uint64_t last = std::min((end + kBlock - 1) / kBlock * kBlock, size());
    for (std::uint64_t at = offset / kBlock * kBlock; offset < end && at < end;) {
      auto next = byEnd_.upper_bound(at);
      if (next == byEnd_.end() || next->second->offset > at) {
        const std::uint64_t stop =
            std::min({last, at + kLargestRange, next == byEnd_.end() ? last : next->second->offset});
        next = byEnd_.emplace(stop, std::make_shared<Extent>(source_, at, stop - at)).first;
      }
      extents.push_back(next->second);
      at = next->first;
    }
    return extents;
  }

  /// Fetches as far ahead as the run is long, and twice that once it is established.
  void readAhead(std::uint64_t offset, std::uint64_t end) const {
    constexpr std::size_t kMostRuns = 32;
    constexpr std::uint64_t kSlack = 2 << 20;
    std::unique_lock lock(mutex_);
    auto run = std::ranges::find_if(
        runs_, [&](const Run& each) { return offset + kSlack >= each.end && offset <= each.end + kSlack; });
    if (run == runs_.end()) {
      if (runs_.size() == kMostRuns) runs_.pop_back();
      run = runs_.insert(runs_.begin(), {offset, offset, offset});
    }
    const std::uint64_t length = run->end - run->start;
    run->end = std::max(run->end, end);
    const std::uint64_t ahead = std::min(2 * length, kMostAhead);
    if (length < kLeastRun || run->end + ahead < run->expected + std::min(ahead / 2, kLargestRange)) return;
    run->expected = run->end + ahead;
    const std::uint64_t from = run->end;
    lock.unlock();
    expect(from, ahead);
  }

  std::string keyOfBlock(std::uint64_t offset) const { return fmt::format("{}\nbytes from {}", version(), offset); }

  void restoreFrom(const ByteCache& cache, std::uint64_t offset, std::uint64_t end) const {
    for (std::uint64_t at = offset / kBlock * kBlock; at < end; at += kBlock) {
      auto bytes = existing(at, at + 1).empty() ? cache.read(keyOfBlock(at)) : std::nullopt;
      if (!bytes) continue;
      cover(at, at + 1).front()->adopt(std::move(*bytes));
      const std::scoped_lock lock(mutex_);
      kept_.insert(at);
    }
  }

  Result<> keepIn(const ByteCache& cache, std::uint64_t offset, std::uint64_t end) const {
    for (std::uint64_t at = offset / kBlock * kBlock; at < end; at += kBlock) {
      if (const std::scoped_lock lock(mutex_); !kept_.insert(at).second) continue;
      const std::uint64_t stop = std::min(at + kBlock, size());
      std::string bytes;
      RL_TRY(copy(cover(at, stop), at, stop, bytes));
      cache.write(keyOfBlock(at), bytes);
    }
    return {};
  }

  std::shared_ptr<const ObjectVersion> source_;
  mutable std::atomic<bool> hasChanged_ = false;
  mutable std::mutex mutex_;
  mutable std::map<std::uint64_t, std::shared_ptr<Extent>> byEnd_;
  mutable std::vector<Run> runs_;
  mutable std::set<std::uint64_t> kept_;  // the blocks that the cache has
};

}  // namespace

StoredFilePtr makeRemoteFile(const Location& location, const Object& object) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<const StoredFile>> open;
  static std::size_t sweptAt = 0;
  StoredFilePtr file = std::make_shared<RemoteFile>(location, object);
  if (file->version().empty()) return file;
  const std::scoped_lock lock(mutex);
  if (open.size() > 2 * sweptAt + 64) {
    std::erase_if(open, [](const auto& each) { return each.second.expired(); });
    sweptAt = open.size();
  }
  std::weak_ptr<const StoredFile>& known = open[file->version()];
  if (StoredFilePtr same = known.lock(); same && same->checkUnchanged()) return same;
  known = file;
  return file;
}

}  // namespace rl::remote
