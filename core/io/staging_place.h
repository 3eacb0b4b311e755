#pragma once

#include "core/io/files.h"

namespace rl {

/// A hidden folder for output that is not yet whole, removed with this object. It is locked meanwhile, so that one
/// left by a killed process is known by its free lock, and removed by the next that is made beside it.
class StagingPlace {
 public:
  /// Errors speak of `shownAs`, the name that the user knows.
  static Result<StagingPlace> create(const fs::path& parent, const fs::path& shownAs);

  StagingPlace(StagingPlace&& other) noexcept : path_(std::exchange(other.path_, {})), lock_(std::move(other.lock_)) {}
  StagingPlace& operator=(StagingPlace&&) = delete;
  ~StagingPlace();

  const fs::path& path() const { return path_; }

 private:
  StagingPlace(fs::path path, Descriptor lock) : path_(std::move(path)), lock_(std::move(lock)) {}

  fs::path path_;
  Descriptor lock_;
};

}  // namespace rl
