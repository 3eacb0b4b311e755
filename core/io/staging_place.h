#pragma once

#include "core/storage/storage.h"

namespace rl {

/// A hidden folder for output that is not yet whole, removed with this object. One that a killed process left is
/// removed by the next that is made beside it.
///
/// Locks do not reach from one host to another on every shared disk, so its name tells its host and process instead.
/// The place of another host counts as abandoned only when nothing in it has changed for a day.
class StagingPlace {
 public:
  /// Errors speak of `shownAs`, the name that the user knows.
  static Result<StagingPlace> create(const Location& parent, const Location& shownAs);

  StagingPlace(StagingPlace&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  StagingPlace& operator=(StagingPlace&&) = delete;
  ~StagingPlace();

  const Location& path() const { return path_; }

 private:
  explicit StagingPlace(Location path) : path_(std::move(path)) {}

  Location path_;
};

bool isStagingName(std::string_view name);
void removeAbandonedStaging(const Location& parent);

}  // namespace rl
