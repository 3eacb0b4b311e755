#include "core/io/staged_folder.h"

#include <algorithm>
#include <cerrno>
#include <set>

#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/limits.h"
#include "core/base/text.h"

namespace rl {
namespace {

// Lists what was written, so that only our own files are ever replaced.
constexpr std::string_view kManifestName = ".recordlens-export";
constexpr std::string_view kManifestHeader = "RecordLens export, version 1\n";

std::string manifestLine(const fs::path& folder, const fs::path& name) {
  std::error_code ignored;
  return fmt::format("{} {}", fs::file_size(folder / name, ignored), printable(name.native(), std::string::npos));
}

Result<> checkOnlyOurOwn(const fs::path& folder, const fs::path& shownAs) {
  const auto manifest = readFile(folder / kManifestName, limits::kSidecarBytes);
  if (!manifest || !manifest->starts_with(kManifestHeader)) {
    return fail("{}: the folder is not an earlier export, so it will not be replaced", displayPath(shownAs));
  }
  const std::vector<std::string_view> lines = split(*manifest, '\n');
  const std::set<std::string_view> written(lines.begin(), lines.end());
  std::error_code error;
  fs::recursive_directory_iterator entry(folder, error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    const fs::path name = entry->path().lexically_relative(folder);
    if (name == kManifestName || fs::is_directory(entry->symlink_status(error))) continue;
    if (!written.contains(manifestLine(folder, name))) {
      return fail("{}: {} was added or changed after the export, so the folder will not be replaced",
                  displayPath(shownAs), displayPath(name));
    }
  }
  if (error) return fail("{}: {}", displayPath(shownAs), error.message());
  return {};
}

}  // namespace

Result<> StagedFolder::check(const fs::path& destination, Existing existing) {
  if (destination.empty()) return fail("no output folder was given");
  const fs::path folder = resolvedPath(destination);
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(folder, ignored))) return {};
  if (!isFolder(folder)) return fail("{}: is a file, not a folder", displayPath(destination));
  RL_ASSIGN(const auto entries, listFolder(folder));
  if (entries.empty()) return {};
  if (existing == Existing::Refuse) return fail("{}: the folder is not empty", displayPath(destination));
  return checkOnlyOurOwn(folder, destination);
}

Result<std::unique_ptr<StagedFolder>> StagedFolder::create(const fs::path& destination, Existing existing) {
  RL_TRY(check(destination, existing));
  auto staged = std::make_unique<StagedFolder>(destination, existing);
  const fs::path parent = staged->destination_.parent_path();
  std::error_code error;
  for (fs::path folder = parent; !fs::exists(folder, error) && folder.has_filename(); folder = folder.parent_path()) {
    staged->createdParents_.push_back(folder);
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
  for (const fs::path& folder : createdParents_) fs::remove(folder, ignored);  // only if still empty
}

Result<std::unique_ptr<ByteSink>> StagedFolder::createFile(const fs::path& name) {
  const fs::path path = (staging_ / name).lexically_normal();
  if (!isWithin(path, staging_)) return fail("{}: leads outside the output folder", displayPath(name));
  const std::scoped_lock lock(mutex_);
  std::error_code error;
  fs::create_directories(path.parent_path(), error);
  if (error) return fail("{}: cannot create: {}", displayPath(shownAs_ / name), error.message());
  if (fs::exists(path, error)) return fail("{}: two output files would have this name", displayPath(shownAs_ / name));
  files_.push_back(name.lexically_normal());
  return OutputFile::create(path, shownAs_ / name);
}

Result<> StagedFolder::writeFile(const fs::path& name, std::string_view bytes) {
  RL_ASSIGN(const auto file, createFile(name));
  RL_TRY(file->write(bytes));
  return file->finish();
}

Result<> StagedFolder::renameFile(const fs::path& name, const fs::path& to) {
  const std::scoped_lock lock(mutex_);
  if (name == to) return {};
  if (std::ranges::count(files_, to) > 0)
    return fail("{}: two output files would have this name", displayPath(shownAs_ / to));
  if (::rename((staging_ / name).c_str(), (staging_ / to).c_str()) != 0)
    return systemFailure(shownAs_ / to, "cannot create");
  std::ranges::replace(files_, name, to);
  return {};
}

Result<> StagedFolder::requireSpace(std::uint64_t bytes) const {
  std::error_code error;
  const fs::space_info space = fs::space(staging_, error);
  if (error || space.capacity == 0 || space.available >= bytes) return {};
  return fail("{}: about {} are needed, but the disk has {} free", displayPath(shownAs_), formatBytes(bytes),
              formatBytes(space.available));
}

Result<fs::path> StagedFolder::scratchFolder() {
  const fs::path folder = place_->path() / "scratch";
  if (::mkdir(folder.c_str(), 0777) != 0 && errno != EEXIST) return systemFailure(shownAs_, "cannot create");
  return folder;
}

Result<> StagedFolder::commit() {
  std::ranges::sort(files_);
  std::string manifest(kManifestHeader);
  std::set<fs::path> folders = {staging_};
  for (const fs::path& name : files_) {
    manifest += manifestLine(staging_, name) + '\n';
    for (fs::path folder = name.parent_path(); !folder.empty(); folder = folder.parent_path()) {
      folders.insert(staging_ / folder);
    }
  }
  RL_TRY(writeFile(kManifestName, manifest));
  for (const fs::path& folder : folders) RL_TRY(syncFolder(folder, shownAs_));
  RL_TRY(moveIntoPlace());
  createdParents_.clear();
  return syncFolder(destination_.parent_path(), shownAs_);
}

Result<> StagedFolder::moveIntoPlace() {
  if (::rename(staging_.c_str(), destination_.c_str()) == 0) return {};
  if (errno != ENOTEMPTY && errno != EEXIST) return systemFailure(shownAs_, "cannot move the output into place");
  RL_TRY(check(shownAs_, existing_));  // again, because writing took time

  // The earlier export ends up in the staging place, and is removed with it.
  if (::renameat2(AT_FDCWD, staging_.c_str(), AT_FDCWD, destination_.c_str(), RENAME_EXCHANGE) == 0) return {};
  if (errno != EINVAL && errno != ENOSYS && errno != EOPNOTSUPP) return systemFailure(shownAs_, "cannot replace");
  // Until the new one is in place it lies outside the staging place, so that a crash cannot lose both.
  const fs::path aside = place_->path().native() + "-old";
  if (::rename(destination_.c_str(), aside.c_str()) != 0) return systemFailure(shownAs_, "cannot replace");
  if (::rename(staging_.c_str(), destination_.c_str()) != 0) {
    Failure failure = systemFailure(shownAs_, "cannot replace");
    ::rename(aside.c_str(), destination_.c_str());
    return failure;
  }
  std::error_code ignored;
  fs::remove_all(aside, ignored);
  return {};
}

}  // namespace rl
