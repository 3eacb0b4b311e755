#include "core/io/staged_folder.h"

#include <algorithm>
#include <cerrno>
#include <ranges>
#include <set>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/io/bucket_output.h"

namespace rl {
namespace {

/// The files that the output would replace.
Result<FolderDigests> findReplaced(const Location& folder, const Location& shownAs, bool force, const Job* job) {
  if (!isPresent(folder)) return {};
  if (!isFolder(folder)) return failAt(shownAs, ErrorCode::OutputRefused, "is a file, not a folder");
  RL_ASSIGN(const auto content, listContent(folder));
  if (content.empty()) return {};
  // Half an export is of no use, and the command that was interrupted must work when it is given again.
  if (!force && !isFile(folder / kUnfinishedName))
    return failAt(shownAs, ErrorCode::OutputRefused, "the folder is not empty");
  return findOnlyOurOwn(folder, shownAs, job);
}

/// Moves files and folders, and can put them all back.
class Mover {
 public:
  explicit Mover(const Location& shownAs) : shownAs_(shownAs) {}

  Result<> moveContent(const Location& from, const Location& to) {
    RL_ASSIGN(const auto names, listContent(from));
    for (const Location& name : names) {
      if (name != kUnfinishedName) RL_TRY(move(from / name, to / name));
    }
    return {};
  }

  bool undo() {
    std::error_code ignored;
    for (const auto& [from, to] : std::views::reverse(moves_)) {
      if (from.empty()) {
        ::rmdir(to.local().c_str());
        continue;
      }
      fs::create_directories(from.parent().local(), ignored);
      if (::rename(to.local().c_str(), from.local().c_str()) != 0) return false;
    }
    return true;
  }

 private:
  /// Some disks, such as buckets, can rename files but no folders.
  Result<> move(const Location& from, const Location& to) {
    if (::rename(from.local().c_str(), to.local().c_str()) == 0) {
      moves_.emplace_back(from, to);
      return {};
    }
    Failure failure = systemFailure(shownAs_, "cannot move the output into place");
    if (!isFolder(from)) return failure;
    if (::mkdir(to.local().c_str(), 0777) != 0 && errno != EEXIST) return systemFailure(shownAs_, "cannot create");
    moves_.emplace_back(Location(), to);
    RL_TRY(moveContent(from, to));
    ::rmdir(from.local().c_str());
    return syncFolder(to, shownAs_);
  }

  const Location& shownAs_;
  std::vector<std::pair<Location, Location>> moves_;  // a folder that was made comes from nowhere
};

}  // namespace

Failure refuseSecondFile(const Location& name) {
  return failAt(name, ErrorCode::OutputRefused, "two output files would have this name");
}

Result<> StagedFolder::check(const Location& destination, bool force, const Job* job) {
  if (destination.empty()) return fail("no output folder was given");
  RL_TRY(checkWritable(destination));
  const FailureWatch reads;
  if (destination.isRemote()) {
    forgetRemoteListings();
    RL_TRY(listFolder(destination));  // so that no access, or no bucket, shows before the work
  }
  const auto replaced = findReplaced(resolvedPath(destination), destination, force, job);
  RL_TRY(reads.status());
  RL_TRY(replaced);
  return {};
}

Result<std::unique_ptr<StagedFolder>> StagedFolder::create(const Location& destination, bool force) {
  RL_TRY(check(destination, force));
  auto staged = std::make_unique<StagedFolder>(destination, force);
  const Location& target = staged->destination_;
  if (target.isRemote()) staged->bucket_ = std::make_unique<BucketOutput>();
  const Location parent = staged->bucket_ ? usualTemporaryFolder() : isFolder(target) ? target : target.parent();
  if (parent == target) removeAbandonedStaging(target.parent());  // of a run that was killed as it made the folder
  for (Location folder = parent; !isPresent(folder) && folder.hasFilename(); folder = folder.parent()) {
    staged->createdFolders_.push_back(folder);
  }
  RL_TRY(createFolders(parent, destination));
  RL_ASSIGN(StagingPlace place, StagingPlace::create(parent, destination));
  staged->staging_ = staged->place_.emplace(std::move(place)).path() / "output";
  if (::mkdir(staged->staging_.local().c_str(), 0777) != 0) return systemFailure(destination, "cannot create");
  return staged;
}

StagedFolder::StagedFolder(Location destination, bool force)
    : shownAs_(std::move(destination)), destination_(resolvedPath(shownAs_)), force_(force) {}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  place_.reset();
  for (const Location& folder : createdFolders_) fs::remove(folder.local(), ignored);  // only if still empty
}

Result<Location> StagedFolder::claimName(const Location& name) {
  const Location path = (staging_ / name).normalized();
  if (!isWithin(path, staging_)) return failAt(name, ErrorCode::OutputRefused, "leads outside the output folder");
  RL_TRY(createFolders(path.parent(), shownAs_ / name));
  if (files_.contains(name.normalized()) || isPresent(path)) return refuseSecondFile(shownAs_ / name);
  return path;
}

Result<std::unique_ptr<ByteSink>> StagedFolder::createFile(const Location& name, bool mayBeRenamed) {
  const std::scoped_lock lock(mutex_);
  RL_ASSIGN(const Location path, claimName(name));
  StagedFile& staged = files_[name.normalized()];
  RL_ASSIGN(auto file, createOutputFile(path, shownAs_ / name));
  if (bucket_ && !mayBeRenamed) file = bucket_->start(destination_ / name.normalized(), std::move(file));
  return digesting(std::move(file), [&staged, path](FileDigest digest) {
    std::error_code ignored;
    staged = {digest, fs::last_write_time(path.local(), ignored)};
  });
}

Result<> StagedFolder::writeFile(const Location& name, std::string_view bytes) {
  RL_ASSIGN(const auto file, createFile(name));
  RL_TRY(file->write(bytes));
  return file->finish();
}

Result<> StagedFolder::adoptFile(const Location& name, const Location& original, FileDigest digest, bool mayBeRenamed) {
  constexpr std::size_t kStep = 4 << 20;
  const auto spoilt = [&] { return failAt(original, ErrorCode::Damaged, "it is not as it was written"); };
  RL_ASSIGN(const StoredFilePtr from, openFile(original));
  if (from->size() != digest.size) return spoilt();
  {
    const std::scoped_lock lock(mutex_);
    RL_ASSIGN(const Location path, claimName(name));
    const bool isPlaced = bucket_ ? bucket_->planCopy(destination_ / name.normalized(), original, digest.size)
                                  : !original.isRemote() && ::link(original.local().c_str(), path.local().c_str()) == 0;
    if (std::error_code ignored; isPlaced) {
      files_[name.normalized()] = {digest, fs::last_write_time(path.local(), ignored)};
      return {};
    }
  }
  RL_ASSIGN(const auto file, createFile(name, mayBeRenamed));
  std::string scratch;
  for (std::uint64_t at = 0; at < digest.size; at += kStep) {
    RL_TRY(from->read(at, kStep, scratch).and_then([&](std::string_view bytes) { return file->write(bytes); }));
  }
  RL_TRY(file->finish());
  return digestOf(name) == digest ? Result<>() : spoilt();
}

FileDigest StagedFolder::digestOf(const Location& name) {
  const std::scoped_lock lock(mutex_);
  return files_.at(name.normalized()).digest.value_or(FileDigest());
}

Result<> StagedFolder::renameFile(const Location& name, const Location& to) {
  const std::scoped_lock lock(mutex_);
  if (name == to) return {};
  if (files_.contains(to)) return refuseSecondFile(shownAs_ / to);
  const bool isCopied = bucket_ && bucket_->redirectCopy(destination_ / name, destination_ / to);
  if (!isCopied && ::rename((staging_ / name).local().c_str(), (staging_ / to).local().c_str()) != 0)
    return systemFailure(shownAs_ / to, "cannot create");
  files_[to] = files_[name];
  files_.erase(name);
  return {};
}

Result<> StagedFolder::requireSpace(std::uint64_t bytes, bool forScratch) const {
  if (bucket_ && !forScratch) return {};
  const std::uint64_t room = freeSpaceIn(staging_);
  if (bytes <= room) return {};
  const auto [needed, free] = formatBytesApart(bytes, room);
  return failAt(shownAs_, ErrorCode::NoSpace, "about {} are needed, but the disk has {} free", needed, free);
}

Result<Location> StagedFolder::scratchFolder() {
  const Location folder = place_->path() / "scratch";
  if (::mkdir(folder.local().c_str(), 0777) != 0 && errno != EEXIST) return systemFailure(shownAs_, "cannot create");
  return folder;
}

Result<> StagedFolder::commit() {
  RL_TRY(reads_.status());
  RL_ASSIGN(const FolderDigests listed, checkStagedFiles());
  RL_TRY(writeFile(kManifestName, formatManifest(listed)));
  if (bucket_) {
    forgetRemoteListings();
    RL_ASSIGN(const FolderDigests replaced, findReplaced(destination_, shownAs_, force_, nullptr));
    RL_TRY(reads_.status());
    return bucket_->fill(destination_, staging_, listed, replaced);
  }
  std::set<Location> folders = {staging_};
  for (const auto& [name, file] : files_) {
    for (Location folder = name.parent(); !folder.empty(); folder = folder.parent()) {
      folders.insert(staging_ / folder);
    }
  }
  for (const Location& folder : folders) RL_TRY(syncFolder(folder, shownAs_));
  RL_ASSIGN(const FolderDigests files, checkStagedFiles());  // again, because syncing took time

  const bool isNew = !isFolder(destination_);
  if (isNew && ::rename(staging_.local().c_str(), destination_.local().c_str()) == 0) {
    RL_TRY(checkAllArrived(files));
  } else {
    if (isNew && ::mkdir(destination_.local().c_str(), 0777) == 0) {
      createdFolders_.insert(createdFolders_.begin(), destination_);
    } else if (isNew && errno != EEXIST) {
      return systemFailure(shownAs_, "cannot create");
    }
    RL_TRY(fillInPlace(files));
  }
  createdFolders_.clear();
  return syncFolder(isNew ? destination_.parent() : destination_, shownAs_);
}

Result<FolderDigests> StagedFolder::checkStagedFiles() const {
  FolderDigests digests;
  for (const auto& [name, file] : files_) {
    const Location path = staging_ / name;
    std::error_code ignored;
    // A network disk may set a file's time late, so another time is only a reason to read it.
    const auto isTouched = [&, &file = file] {
      return fs::file_size(path.local(), ignored) != file.digest->size ||
             (fs::last_write_time(path.local(), ignored) != file.modified &&
              digestOfFile(path, nullptr) != *file.digest);
    };
    // Of a file for a bucket only the last part is here, and its size is checked once it is there.
    if (!file.digest || (!bucket_ && isTouched())) {
      return failAt(shownAs_ / name, ErrorCode::System,
                    "another program removed or changed this file before the output was complete");
    }
    digests.emplace_hint(digests.end(), name, *file.digest);
  }
  return digests;
}

Result<> StagedFolder::checkAllArrived(const FolderDigests& files) const {
  for (const auto& [name, digest] : files) {
    if (statusOf(destination_ / name).size != digest.size)
      return failAt(shownAs_ / name, ErrorCode::System,
                    "another program removed or changed this file as it was put in place");
  }
  return {};
}

Result<> StagedFolder::fillInPlace(const FolderDigests& files) {
  // Two exports to one folder take turns here, and the later then finds it taken.
  const Descriptor turn(::open(destination_.local().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (turn) ::flock(turn.get(), LOCK_EX);
  RL_ASSIGN(FolderDigests both, findReplaced(destination_, shownAs_, force_, nullptr));  // writing took time
  both.insert(files.begin(), files.end());
  const Location replaced = place_->path() / "replaced";
  if (::mkdir(replaced.local().c_str(), 0777) != 0) return systemFailure(shownAs_, "cannot create");

  const Location mark = destination_ / kUnfinishedName;
  const bool wasUnfinished = isFile(mark);
  Mover mover(shownAs_);
  Result<> outcome = markUnfinished(both)
                         .and_then([&] { return mover.moveContent(destination_, replaced); })
                         .and_then([&] { return mover.moveContent(staging_, destination_); })
                         .and_then([&] { return checkAllArrived(files); })
                         .and_then([&] { return syncFolder(destination_, shownAs_); });
  if (!outcome && (!mover.undo() || wasUnfinished))
    return fail({outcome.error().code}, "{}. The folder is left unfinished; write to it again",
                outcome.error().message());
  if (::unlink(mark.local().c_str()) != 0 && outcome) return systemFailure(shownAs_ / kUnfinishedName, "cannot remove");
  return outcome;
}

Result<> StagedFolder::markUnfinished(const FolderDigests& files) {
  const Location mark = place_->path() / kUnfinishedName;
  RL_ASSIGN(const auto file, createOutputFile(mark, shownAs_));
  RL_TRY(file->write(formatManifest(files)));
  RL_TRY(file->finish());
  if (::rename(mark.local().c_str(), (destination_ / kUnfinishedName).local().c_str()) != 0)
    return systemFailure(shownAs_, "cannot move the output into place");
  return syncFolder(destination_, shownAs_);
}

}  // namespace rl
