#include "core/storage/local/local_storage.h"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

namespace rl {
namespace {

class LocalStorage final : public Storage {
 public:
  bool serves(const Location& /*location*/) const override { return true; }
  Result<StoredFilePtr> open(const Location& file) const override { return mapFile(file); }

  FileStatus status(const Location& location) const override {
    struct stat found{};
    if (::stat(location.local().c_str(), &found) != 0)
      return {::lstat(location.local().c_str(), &found) == 0 ? EntryKind::BrokenLink : EntryKind::Nothing};
    const bool regular = S_ISREG(found.st_mode);
    return {.kind = regular                  ? EntryKind::File
                    : S_ISDIR(found.st_mode) ? EntryKind::Folder
                                             : EntryKind::Other,
            .size = regular ? static_cast<std::uint64_t>(found.st_size) : 0,
            .modified = nanosecondsOf(found.st_mtim),
            .identity = fmt::format("{} {}", found.st_dev, found.st_ino)};
  }

  Result<std::vector<FolderEntry>> list(const Location& folder) const override {
    std::vector<FolderEntry> entries;
    std::error_code error;
    fs::directory_iterator entry(folder.empty() ? "." : folder.local(), error);
    for (; !error && entry != fs::directory_iterator(); entry.increment(error)) {
      const Location location = folder.empty() ? entry->path().filename() : entry->path();
      std::error_code ignored;  // the listing itself tells most kinds, which spares a call for each of a million photos
      entries.push_back({location, entry->is_regular_file(ignored) ? EntryKind::File : status(location).kind});
    }
    if (error) return failAt(folder, ErrorCode::System, "{}", error.message());
    return entries;
  }

  std::vector<Location> match(const std::string& pattern) const override {
    glob_t found{};
    std::vector<Location> paths;
    if (::glob(pattern.c_str(), GLOB_BRACE | GLOB_TILDE, nullptr, &found) == 0)
      paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
    ::globfree(&found);
    return paths;
  }

  Location resolve(const Location& location) const override {
    std::error_code error;
    const fs::path absolute = fs::absolute(location.empty() ? "." : location.local(), error);
    fs::path resolved = fs::weakly_canonical(absolute, error);
    if (error) resolved = absolute.lexically_normal();
    return resolved.has_filename() ? resolved : resolved.parent_path();
  }
};

}  // namespace

const Storage& localStorage() {
  static const LocalStorage storage;
  return storage;
}

Failure systemFailure(const Location& path, std::string_view action) {
  const int number = errno;
  const bool isFull = number == ENOSPC || number == EDQUOT;
  const ErrorCode code = number == ENOENT ? ErrorCode::NotFound : isFull ? ErrorCode::NoSpace : ErrorCode::System;
  return failAt(path, code, "{}{}{}", action, action.empty() ? "" : ": ", std::generic_category().message(number));
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

}  // namespace rl
