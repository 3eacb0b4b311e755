#include "core/io/staging_place.h"

#include <cerrno>
#include <random>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace rl {
namespace {

constexpr std::string_view kStagingPrefix = ".recordlens-staging-";
constexpr std::size_t kStagingDigits = 8;

Descriptor openStaging(const fs::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

/// Where the file system has no locks, nothing is ever taken for abandoned.
void removeAbandoned(const fs::path& parent) {
  std::error_code error;
  for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(kStagingPrefix) || name.size() != kStagingPrefix.size() + kStagingDigits) continue;
    const Descriptor folder = openStaging(entry->path());
    std::error_code ignored;
    if (folder && ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry->path(), ignored);
  }
}

}  // namespace

Result<StagingPlace> StagingPlace::create(const fs::path& parent, const fs::path& shownAs) {
  removeAbandoned(parent);
  // Until it is locked, another process may take it for abandoned.
  for (int attempt = 0; attempt < 10; ++attempt) {
    fs::path path = parent / fmt::format("{}{:0{}x}", kStagingPrefix, std::random_device()(), kStagingDigits);
    if (::mkdir(path.c_str(), 0777) != 0) break;
    Descriptor lock = openStaging(path);
    if (lock) ::flock(lock.get(), LOCK_EX);
    if (isFolder(path)) return StagingPlace(std::move(path), std::move(lock));
  }
  return systemFailure(shownAs, "cannot create");
}

StagingPlace::~StagingPlace() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_, ignored);
}

}  // namespace rl
