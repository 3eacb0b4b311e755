#pragma once

#include <vector>

#include "core/storage/stored_file.h"

/// All reading of files and folders starts here. Errors name the location.
namespace rl {

/// What lies at a location, with links followed.
enum class EntryKind { Nothing, File, Folder, BrokenLink, Other };

struct FolderEntry {
  Location location;
  EntryKind kind = EntryKind::Nothing;
};

struct FileStatus {
  EntryKind kind = EntryKind::Nothing;
  std::uint64_t size = 0;
  std::int64_t modified = 0;  ///< in nanoseconds
  std::string identity;       ///< equal for two names of one file
  std::string obstacle;       ///< why nothing could be seen there, if it is not that nothing is there
};

/// One kind of place where files are kept. Thread-safe.
class Storage {
 public:
  virtual ~Storage() = default;

  virtual bool serves(const Location& location) const = 0;
  virtual Result<StoredFilePtr> open(const Location& file) const = 0;
  virtual FileStatus status(const Location& location) const = 0;
  virtual Result<std::vector<FolderEntry>> list(const Location& folder) const = 0;
  /// The locations that match a shell pattern.
  virtual std::vector<Location> match(const std::string& pattern) const = 0;
  /// Absolute, with links resolved as far as it exists, and with no trailing slash.
  virtual Location resolve(const Location& location) const = 0;
};

/// The registry. The first that serves a location has it. Change it only while no other thread runs.
std::vector<const Storage*>& storageKinds();
const Storage& storageOf(const Location& location);

Result<StoredFilePtr> openFile(const Location& file);
FileStatus statusOf(const Location& location);
bool isFile(const Location& location);
bool isFolder(const Location& location);
/// Whether the name is taken, if only by a broken link.
bool isPresent(const Location& location);
bool isSameFile(const Location& a, const Location& b);
Location resolvedPath(const Location& location);
/// In bytewise order.
Result<std::vector<FolderEntry>> listFolder(const Location& folder);
/// The same, but none if the folder cannot be listed.
std::vector<FolderEntry> entriesOf(const Location& folder);

/// All of a file's bytes, with no copy where the storage allows. As with any read, see StoredFile::checkUnchanged().
class WholeFile {
 public:
  std::string_view bytes() const { return bytes_; }
  Result<> checkUnchanged() const { return file_->checkUnchanged(); }

 private:
  friend Result<std::shared_ptr<const WholeFile>> readWhole(const Location& file);

  StoredFilePtr file_;
  std::string scratch_;
  std::string_view bytes_;
};
using WholeFilePtr = std::shared_ptr<const WholeFile>;
Result<WholeFilePtr> readWhole(const Location& file);

/// Starts to fetch those of `files` that are remote, many at a time. That serves others while the result is kept.
std::vector<StoredFilePtr> expectFiles(const std::vector<Location>& files);

/// A copy of a file of at most `maxBytes`.
Result<std::string> readFile(const Location& file, std::uint64_t maxBytes);
/// A copy of its first `size` bytes, or of all that it has.
Result<std::string> readStart(const Location& file, std::size_t size);
/// A sidecar's text as UTF-8, however it was saved.
Result<std::string> readTextFile(const Location& file);

}  // namespace rl
