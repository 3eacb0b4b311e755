#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/result.h"

namespace rl {

namespace fs = std::filesystem;

class ByteSink;

/// A path as it may be shown on a terminal or in a label.
std::string displayPath(const fs::path& path);

/// "path: cause", from `errno`.
Failure systemFailure(const fs::path& path, std::string_view action = {});

/// The whole of a regular file of at most `maxBytes`. Errors name the file, here and below.
Result<std::string> readFile(const fs::path& path, std::uint64_t maxBytes);

/// A sidecar's text as UTF-8, however it was saved.
Result<std::string> readTextFile(const fs::path& path);

/// Writes beside `path` and renames, so that the file is whole or as it was.
Result<> replaceFile(const fs::path& path, std::string_view bytes);
Result<> replaceFile(const fs::path& path, const std::function<Result<>(ByteSink&)>& fill);

/// The entries of a folder in bytewise order.
Result<std::vector<fs::directory_entry>> listFolder(const fs::path& folder);

/// The paths that match a shell pattern.
std::vector<fs::path> expandGlob(const std::string& pattern);

/// An absolute path with links resolved as far as it exists, and no trailing slash.
fs::path resolvedPath(const fs::path& path);

/// Whether `path` is `folder` or lies below it. Both must be resolved.
bool isWithin(const fs::path& path, const fs::path& folder);

bool isFile(const fs::path& path);
bool isFolder(const fs::path& path);

/// Makes a folder's entries durable, as after a rename.
Result<> syncFolder(const fs::path& folder, const fs::path& shownAs);

/// The smallest piece of system plumbing that the classes here share: a descriptor that closes itself.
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
