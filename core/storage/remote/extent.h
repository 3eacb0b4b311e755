#pragma once

#include <condition_variable>

#include "core/storage/remote/service.h"

namespace rl::remote {

struct ObjectVersion {
  Location location;
  Object object;

  Failure changed() const {
    return failAt(location, ErrorCode::SourceChanged, "the file was changed while it was open");
  }
};

/// A stretch of an object that is wanted, on its way, in memory or in the temporary file. Thread-safe.
class Extent : public std::enable_shared_from_this<Extent> {
 public:
  Extent(std::shared_ptr<const ObjectVersion> source, std::uint64_t offset, std::uint64_t size)
      : offset(offset), size(size), source_(std::move(source)) {}
  Extent(const Extent&) = delete;
  Extent& operator=(const Extent&) = delete;
  ~Extent();

  /// Has it fetched in the background, unless it is here or on its way.
  void expect();
  /// Gives it the bytes that were found elsewhere.
  void adopt(std::string bytes);
  /// Appends `count` bytes from `from` of the object, and fetches them first if need be.
  Result<> appendTo(std::string& out, std::uint64_t from, std::uint64_t count);
  bool isMissing() const;
  /// Moves it from memory to the temporary file, or forgets it if that has no room.
  void putAway();

  const std::uint64_t offset;
  const std::uint64_t size;

 private:
  enum class State { Missing, Queued, Coming, InMemory, OnDisk };

  /// The lock is given up meanwhile.
  Result<> fetch(std::unique_lock<std::mutex>& lock);
  void keep(std::string bytes, std::unique_lock<std::mutex>& lock);

  std::shared_ptr<const ObjectVersion> source_;
  mutable std::mutex mutex_;
  std::condition_variable arrived_;
  State state_ = State::Missing;
  std::string bytes_;
  std::uint64_t placeOnDisk_ = 0;
};

}  // namespace rl::remote
