#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <type_traits>

#include "core/storage/remote/transfers.h"
#include "core/storage/storage.h"

namespace rl {

/// Raise it when what is cached or shared in parts, or how any of it is worked out, changes within a version.
inline constexpr std::string_view kCacheGeneration = RECORDLENS_VERSION "/10/";

/// A folder of results that can be worked out again. An entry that is absent, damaged or from another version is a
/// miss, and one that cannot be written is let go: nothing here ever fails. Thread-safe, and safe to share between
/// processes.
class Cache final : public ByteCache {
 public:
  static constexpr std::uint64_t kUsualCapacity = 4ULL << 30;

  /// Once it holds more than `capacity`, the entries that were used longest ago are removed.
  explicit Cache(Location folder, std::uint64_t capacity = kUsualCapacity);

  /// `key` must spell out everything that the value depends on.
  std::optional<std::string> read(std::string_view key) const override;
  void write(std::string_view key, std::string_view value) const override;

 private:
  Location pathOf(std::string_view key) const;
  void makeRoomFor(std::uint64_t bytes) const;

  Location folder_;
  std::uint64_t capacity_;
  mutable std::mutex mutex_;
  mutable std::optional<std::uint64_t> used_;  // as last counted, plus what was written since
};

/// Where the user's cache is kept: $XDG_CACHE_HOME/recordlens/scans.
Location usualCacheFolder();

}  // namespace rl
