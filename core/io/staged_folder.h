#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/base/result.h"
#include "core/io/manifest.h"
#include "core/io/output_file.h"
#include "core/io/staging_place.h"
#include "core/storage/remote/transfers.h"
#include "core/storage/storage.h"

namespace rl {

class BucketOutput;

/// Output that is written in a hidden place, moved to its folder by commit(), and removed if it is destroyed before
/// that. Files may be created from several threads.
///
/// A new folder appears in one step. One that exists may be a mount point or a shell's working folder, and has its own
/// mode and group, so it stays and is filled. It is marked as unfinished meanwhile, and never holds old and new files
/// together.
///
/// For a bucket, large files are sent in parts as they are written, and appear there only on commit(). The rest waits
/// in a temporary folder on this machine.
class StagedFolder {
 public:
  /// The destination must be absent or empty. With `force` it may hold what an earlier StagedFolder wrote, and no more.
  static Result<std::unique_ptr<StagedFolder>> create(const Location& destination, bool force);
  /// Whether create() would accept the destination. Changes nothing, but reads an earlier export whole.
  static Result<> check(const Location& destination, bool force, const Job* job = nullptr);

  StagedFolder(Location destination, bool force);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  /// `name` is relative, may have folders in it, and must not have been used before.
  Result<std::unique_ptr<ByteSink>> createFile(const Location& name, bool mayBeRenamed = false);
  Result<> writeFile(const Location& name, std::string_view bytes);
  /// Makes a copy of a file that is known to have this digest. Within one disk or one vendor's buckets, its bytes do
  /// not pass through this process.
  Result<> adoptFile(const Location& name, const Location& original, FileDigest digest, bool mayBeRenamed);
  /// For these two, the file must have been finished.
  Result<> renameFile(const Location& name, const Location& to);
  FileDigest digestOf(const Location& name);

  /// Fails, naming both sizes, if the disk has less room than `bytes`. A bucket always has room, but for scratch files.
  Result<> requireSpace(std::uint64_t bytes, bool forScratch = false) const;

  /// A place for temporary files, which is removed with this object.
  Result<Location> scratchFolder();

  /// What commit() will leave in the folder under kManifestName.
  Result<std::string> manifest() const { return checkStagedFiles().map(formatManifest); }
  /// Fails unless every file was finished, and is still as it was written.
  Result<> commit();

 private:
  struct StagedFile {
    std::optional<FileDigest> digest;  ///< once it is finished
    fs::file_time_type modified;
  };

  /// Gives its path in the staging folder. The mutex must be held.
  Result<Location> claimName(const Location& name);
  Result<FolderDigests> checkStagedFiles() const;
  Result<> checkAllArrived(const FolderDigests& files) const;
  Result<> fillInPlace(const FolderDigests& files);
  Result<> markUnfinished(const FolderDigests& files);

  Location shownAs_;
  Location destination_;
  std::optional<StagingPlace> place_;
  Location staging_;                      // below place_
  std::vector<Location> createdFolders_;  // innermost first
  bool force_;
  std::mutex mutex_;
  std::map<Location, StagedFile> files_;
  std::unique_ptr<BucketOutput> bucket_;  // if the destination is in one
  FailureWatch reads_;
};

/// The error for a name that an output would give to two files.
Failure refuseSecondFile(const Location& name);

}  // namespace rl
