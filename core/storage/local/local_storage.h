#pragma once

#include <ctime>
#include <utility>

#include "core/storage/storage.h"

/// The machine's own file systems.
namespace rl {

namespace fs = std::filesystem;

const Storage& localStorage();

/// Maps a whole file read-only, so that reads make no copy. It holds no descriptor.
///
/// If another program truncates the file, bytes that were read turn to zeros instead of raising SIGBUS, and further
/// reads fail.
Result<StoredFilePtr> mapFile(const Location& path);

inline std::int64_t nanosecondsOf(const timespec& time) {
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// "path: action: cause", from `errno`.
Failure systemFailure(const Location& path, std::string_view action = {});

/// A descriptor that closes itself.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

}  // namespace rl
