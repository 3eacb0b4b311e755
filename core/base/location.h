#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

namespace rl {

/// The name of a file or folder, on whatever storage holds it. Everything here works on the text alone; to learn what
/// is there, ask core/storage/storage.h. In a URL, "gs://bucket" is a root, as "/" is on this machine.
class Location {
 public:
  Location() = default;
  template <std::convertible_to<std::filesystem::path> Text>
  Location(Text text) : path_(std::move(text)) {}

  const std::string& text() const { return path_.native(); }
  operator std::string() const { return text(); }
  /// Only for system calls, in core/storage/local and core/io.
  const std::filesystem::path& local() const { return path_; }

  bool empty() const { return path_.empty(); }
  /// "gs://bucket" or "https://host". Empty for a path on this machine.
  std::string_view origin() const;
  bool isRemote() const { return !origin().empty(); }
  /// False for a root, and after a trailing slash.
  bool hasFilename() const { return path_.has_filename() && !isOrigin(); }
  Location parent() const { return isOrigin() ? path_ : path_.parent_path(); }
  Location filename() const { return isOrigin() ? Path() : path_.filename(); }
  Location stem() const { return path_.stem(); }
  Location extension() const { return path_.extension(); }
  std::vector<std::string> parts() const { return {path_.begin(), path_.end()}; }

  Location withFilename(const Location& name) const { return Path(path_).replace_filename(name.path_); }
  Location withExtension(const Location& ending = {}) const { return Path(path_).replace_extension(ending.path_); }
  /// Itself, if it lies on another storage.
  Location relativeTo(const Location& folder) const;
  Location normalized() const;

  /// Names often come from a dataset's files, so none leads to another storage than that of `folder`.
  friend Location operator/(const Location& folder, const Location& name);
  friend bool operator==(const Location&, const Location&) = default;
  friend std::strong_ordering operator<=>(const Location&, const Location&) = default;
  /// Whether `location` is `folder` or lies below it. Both must be resolved.
  friend bool isWithin(const Location& location, const Location& folder) {
    return std::ranges::mismatch(folder.path_, location.path_).in1 == folder.path_.end();
  }

 private:
  using Path = std::filesystem::path;

  bool isOrigin() const { return !empty() && origin().size() == text().size(); }

  Path path_;
};

/// A web address without its password and its query, which may be secrets. Anything else stays as it is.
Location withoutSecrets(const Location& location);

/// As it may be shown on a terminal or in a label.
std::string displayPath(const Location& location);

}  // namespace rl
