#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "core/base/result.h"
#include "core/io/files.h"

namespace rl {

struct GuardedRange;

/// A whole file mapped read-only. Holds no descriptor, and may be read from any thread.
///
/// If another program truncates the file, reads give zeros instead of raising SIGBUS and faulted() turns true.
/// Whatever was computed from the bytes must then be thrown away.
class MappedFile {
 public:
  static Result<std::shared_ptr<const MappedFile>> open(const fs::path& path);
  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  const fs::path& path() const { return path_; }
  std::string_view bytes() const { return bytes_; }

  /// Equal only for the same file with the same content, as far as the file system can tell.
  std::string identity() const;
  /// Whether it was written so lately that a further change might leave its times as they are.
  bool isFresh() const { return fresh_; }

  /// Has the system read only the pages that are touched or fetched, and none around them.
  void readSparsely() const;
  bool isReadSparsely() const { return sparse_; }
  /// Starts reading a range from disk.
  void fetch(std::uint64_t offset, std::uint64_t size) const;
  /// Unmaps these pages until they are next read. Left to the end, one thread would do that for the whole file.
  /// It does nothing unless the file is read sparsely.
  void release(std::uint64_t offset, std::uint64_t size) const;

  /// Cheap enough to ask after every record.
  bool faulted() const;

  /// Fails if the file was cut, rewritten, replaced or removed since it was opened. Asks the file system.
  Result<> checkUnchanged() const;

 private:
  struct Identity {
    std::uint64_t inode = 0;
    std::int64_t modifiedNanoseconds = 0;
    std::int64_t changedNanoseconds = 0;  ///< unlike the other, it cannot be set back
  };

  fs::path path_;
  std::string_view bytes_;
  Identity identity_;
  bool fresh_ = false;
  mutable std::atomic<bool> sparse_ = false;
  GuardedRange* guard_ = nullptr;
};

}  // namespace rl
