#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/storage/storage.h"

namespace rl {

bool hasImageExtension(std::string_view name);

/// The name under which a record's image lay before an edit changed that name.
struct FormerImageName {
  enum class Change {
    Rewritten,  ///< by a pattern: the image stays the same, even if a file has the new name
    Set,        ///< to a given value, which may be meant to choose another file
  };

  std::string path;  ///< empty if it has not changed
  Change change = Change::Rewritten;
};

/// One way to read a stored path: `place / tail` with `ending` added, below the image folder.
struct ImageCandidate {
  Location place;
  Location tail;
  std::string ending;

  Location path() const { return place / (tail.text() + ending); }
};

/// Where to look for the images of records that carry only a path.
struct ImageFolder {
  Location folder;
  std::string split;  ///< also tried as a subfolder
  FormerImageName former;

  /// The file that `storedPath` stands for. The path comes from data and may be anything: absolute, from Windows, or
  /// without an extension. Whatever it says, and wherever links lead, the result lies inside the folder.
  Result<Location> find(std::string_view storedPath) const;

  struct Found {
    Location file;
    ImageCandidate candidate;
  };
  /// The same, and how it was found.
  Result<Found> locate(std::string_view storedPath) const;

  /// The first candidate for `storedPath` that is `accepted`, in the order in which find() tries them.
  std::optional<ImageCandidate> firstCandidate(std::string_view storedPath,
                                               const std::function<bool(const ImageCandidate&)>& accepted) const;
};

}  // namespace rl
