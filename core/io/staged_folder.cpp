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

namespace rl {
namespace {

/// The files that the output would replace.
Result<FolderDigests> findReplaced(const fs::path& folder, const fs::path& shownAs, StagedFolder::Existing existing,
                                   const Job* job) {
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(folder, ignored))) return {};
  if (!isFolder(folder)) return fail("{}: is a file, not a folder", displayPath(shownAs));
  RL_ASSIGN(const auto content, listContent(folder));
  if (content.empty()) return {};
  // Half an export is of no use, and the command that was interrupted must work when it is given again.
  if (existing == StagedFolder::Existing::Refuse && !isFile(folder / kUnfinishedName))
    return fail("{}: the folder is not empty", displayPath(shownAs));
  return findOnlyOurOwn(folder, shownAs, job);
}

/// Moves files and folders, and can put them all back.
class Mover {
 public:
  explicit Mover(const fs::path& shownAs) : shownAs_(shownAs) {}

  Result<> moveContent(const fs::path& from, const fs::path& to) {
    RL_ASSIGN(const auto names, listContent(from));
    for (const fs::path& name : names) {
      if (name != kUnfinishedName) RL_TRY(move(from / name, to / name));
    }
    return {};
  }

  bool undo() {
    std::error_code ignored;
    for (const auto& [from, to] : std::views::reverse(moves_)) {
      if (from.empty()) {
        ::rmdir(to.c_str());
        continue;
      }
      fs::create_directories(from.parent_path(), ignored);
      if (::rename(to.c_str(), from.c_str()) != 0) return false;
    }
    return true;
  }

 private:
  /// Some disks, such as buckets, can rename files but no folders.
  Result<> move(const fs::path& from, const fs::path& to) {
    if (::rename(from.c_str(), to.c_str()) == 0) {
      moves_.emplace_back(from, to);
      return {};
    }
    Failure failure = systemFailure(shownAs_, "cannot move the output into place");
    if (!isFolder(from)) return failure;
    if (::mkdir(to.c_str(), 0777) != 0 && errno != EEXIST) return systemFailure(shownAs_, "cannot create");
    moves_.emplace_back(fs::path(), to);
    RL_TRY(moveContent(from, to));
    ::rmdir(from.c_str());
    return syncFolder(to, shownAs_);
  }

  const fs::path& shownAs_;
  std::vector<std::pair<fs::path, fs::path>> moves_;  // a folder that was made comes from nowhere
};

}  // namespace

Result<> StagedFolder::check(const fs::path& destination, Existing existing, const Job* job) {
  if (destination.empty()) return fail("no output folder was given");
  RL_TRY(findReplaced(resolvedPath(destination), destination, existing, job));
  return {};
}

Result<std::unique_ptr<StagedFolder>> StagedFolder::create(const fs::path& destination, Existing existing) {
  RL_TRY(check(destination, existing));
  auto staged = std::make_unique<StagedFolder>(destination, existing);
  const fs::path& target = staged->destination_;
  const fs::path parent = isFolder(target) ? target : target.parent_path();
  if (parent == target) removeAbandonedStaging(target.parent_path());  // of a run that was killed as it made the folder
  std::error_code error;
  for (fs::path folder = parent; !fs::exists(folder, error) && folder.has_filename(); folder = folder.parent_path()) {
    staged->createdFolders_.push_back(folder);
  }
  fs::create_directories(parent, error);
  if (error) return fail("{}: cannot create: {}", displayPath(destination), error.message());
  RL_ASSIGN(StagingPlace place, StagingPlace::create(parent, destination));
  staged->staging_ = staged->place_.emplace(std::move(place)).path() / "output";
  if (::mkdir(staged->staging_.c_str(), 0777) != 0) return systemFailure(destination, "cannot create");
  return staged;
}

StagedFolder::StagedFolder(fs::path destination, Existing existing)
    : shownAs_(std::move(destination)), destination_(resolvedPath(shownAs_)), existing_(existing) {}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  place_.reset();
  for (const fs::path& folder : createdFolders_) fs::remove(folder, ignored);  // only if still empty
}

Result<std::unique_ptr<ByteSink>> StagedFolder::createFile(const fs::path& name) {
  const fs::path path = (staging_ / name).lexically_normal();
  if (!isWithin(path, staging_)) return fail("{}: leads outside the output folder", displayPath(name));
  const std::scoped_lock lock(mutex_);
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) return fail("{}: cannot create: {}", displayPath(shownAs_ / name), error.message());
  if (files_.contains(name.lexically_normal()) || fs::exists(path, error))
    return fail("{}: two output files would have this name", displayPath(shownAs_ / name));
  StagedFile& staged = files_[name.lexically_normal()];
  RL_ASSIGN(auto file, OutputFile::create(path, shownAs_ / name));
  return digesting(std::move(file), [&staged, path](FileDigest digest) {
    std::error_code ignored;
    staged = {digest, fs::last_write_time(path, ignored)};
  });
}

Result<> StagedFolder::writeFile(const fs::path& name, std::string_view bytes) {
  RL_ASSIGN(const auto file, createFile(name));
  RL_TRY(file->write(bytes));
  return file->finish();
}

Result<> StagedFolder::renameFile(const fs::path& name, const fs::path& to) {
  const std::scoped_lock lock(mutex_);
  if (name == to) return {};
  if (files_.contains(to)) return fail("{}: two output files would have this name", displayPath(shownAs_ / to));
  if (::rename((staging_ / name).c_str(), (staging_ / to).c_str()) != 0)
    return systemFailure(shownAs_ / to, "cannot create");
  files_[to] = files_[name];
  files_.erase(name);
  return {};
}

Result<> StagedFolder::requireSpace(std::uint64_t bytes) const {
  std::error_code error;
  const fs::space_info space = fs::space(staging_, error);
  if (error || space.capacity == 0 || space.available >= bytes) return {};
  const auto [needed, free] = formatBytesApart(bytes, space.available);
  return fail("{}: about {} are needed, but the disk has {} free", displayPath(shownAs_), needed, free);
}

Result<fs::path> StagedFolder::scratchFolder() {
  const fs::path folder = place_->path() / "scratch";
  if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) return systemFailure(shownAs_, "cannot create");
  return folder;
}

Result<> StagedFolder::commit() {
  RL_ASSIGN(const FolderDigests listed, checkStagedFiles());
  RL_TRY(writeFile(kManifestName, formatManifest(listed)));
  std::set<fs::path> folders = {staging_};
  for (const auto& [name, file] : files_) {
    for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
      folders.insert(staging_ / folder);
    }
  }
  for (const fs::path& folder : folders) RL_TRY(syncFolder(folder, shownAs_));
  RL_ASSIGN(const FolderDigests files, checkStagedFiles());  // again, because syncing took time

  const bool isNew = !isFolder(destination_);
  if (isNew && ::rename(staging_.c_str(), destination_.c_str()) == 0) {
    RL_TRY(checkAllArrived(files));
  } else {
    if (isNew && ::mkdir(destination_.c_str(), 0777) == 0) {
      createdFolders_.insert(createdFolders_.begin(), destination_);
    } else if (isNew && errno != EEXIST) {
      return systemFailure(shownAs_, "cannot create");
    }
    RL_TRY(fillInPlace(files));
  }
  createdFolders_.clear();
  return syncFolder(isNew ? destination_.parent_path() : destination_, shownAs_);
}

Result<FolderDigests> StagedFolder::checkStagedFiles() const {
  FolderDigests digests;
  for (const auto& [name, file] : files_) {
    const fs::path path = staging_ / name;
    std::error_code ignored;
    // A network disk may set a file's time late, so another time is only a reason to read it.
    if (!file.digest || fs::file_size(path, ignored) != file.digest->size ||
        (fs::last_write_time(path, ignored) != file.modified && digestOfFile(path, nullptr) != *file.digest)) {
      return fail("{}: another program removed or changed this file before the output was complete",
                  displayPath(shownAs_ / name));
    }
    digests.emplace_hint(digests.end(), name, *file.digest);
  }
  return digests;
}

Result<> StagedFolder::checkAllArrived(const FolderDigests& files) const {
  for (const auto& [name, digest] : files) {
    std::error_code ignored;
    if (fs::file_size(destination_ / name, ignored) != digest.size)
      return fail("{}: another program removed or changed this file as it was put in place",
                  displayPath(shownAs_ / name));
  }
  return {};
}

Result<> StagedFolder::fillInPlace(const FolderDigests& files) {
  // Two exports to one folder take turns here, and the later then finds it taken.
  const Descriptor turn(::open(destination_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (turn) ::flock(turn.get(), LOCK_EX);
  RL_ASSIGN(FolderDigests both, findReplaced(destination_, shownAs_, existing_, nullptr));  // writing took time
  both.insert(files.begin(), files.end());
  const fs::path replaced = place_->path() / "replaced";
  if (::mkdir(replaced.c_str(), 0777) != 0) return systemFailure(shownAs_, "cannot create");

  const fs::path mark = destination_ / kUnfinishedName;
  const bool wasUnfinished = isFile(mark);
  Mover mover(shownAs_);
  Result<> outcome = markUnfinished(both)
                         .and_then([&] { return mover.moveContent(destination_, replaced); })
                         .and_then([&] { return mover.moveContent(staging_, destination_); })
                         .and_then([&] { return checkAllArrived(files); })
                         .and_then([&] { return syncFolder(destination_, shownAs_); });
  if (!outcome && (!mover.undo() || wasUnfinished))
    return fail("{}. The folder is left unfinished; write to it again", outcome.error().message);
  if (::unlink(mark.c_str()) != 0 && outcome) return systemFailure(shownAs_ / kUnfinishedName, "cannot remove");
  return outcome;
}

Result<> StagedFolder::markUnfinished(const FolderDigests& files) {
  const fs::path mark = place_->path() / kUnfinishedName;
  RL_ASSIGN(const auto file, OutputFile::create(mark, shownAs_));
  RL_TRY(file->write(formatManifest(files)));
  RL_TRY(file->finish());
  if (::rename(mark.c_str(), (destination_ / kUnfinishedName).c_str()) != 0)
    return systemFailure(shownAs_, "cannot move the output into place");
  return syncFolder(destination_, shownAs_);
}

}  // namespace rl
