#include "core/io/staging_place.h"

#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <random>

#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "core/base/text.h"
#include "core/storage/local/local_storage.h"

namespace rl {
namespace {

constexpr std::string_view kStagingPrefix = ".recordlens-staging-";

std::string firstLineOf(const Location& path) {
  std::string line;
  std::getline(std::ifstream(path), line);
  return line;
}

/// The same for processes that can see each other's ids: those of one container, on one machine, since it started.
std::string prefixOfThisHost() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  std::error_code ignored;
  const std::string host = fmt::format("{} {} {}", name.data(), firstLineOf("/proc/sys/kernel/random/boot_id"),
                                       fs::read_symlink("/proc/self/ns/pid", ignored).native());
  return fmt::format("{}{:016x}-", kStagingPrefix, XXH3_64bits(host.data(), host.size()));
}

bool hasEnded(pid_t process) {
  if (::kill(process, 0) != 0) return errno == ESRCH;
  return firstLineOf(fmt::format("/proc/{}/stat", process)).find(") Z ") != std::string::npos;  // not yet waited for
}

bool hasLainIdle(const Location& place) {
  const auto since = fs::file_time_type::clock::now() - std::chrono::hours(24);
  std::error_code error;
  if (fs::last_write_time(place.local(), error) > since || error) return false;
  fs::recursive_directory_iterator entry(place.local(), error);
  for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (entry->last_write_time(error) > since || error) return false;
  }
  return !error;
}

}  // namespace

void removeAbandonedStaging(const Location& parent) {
  const std::string ownPrefix = prefixOfThisHost();
  std::error_code error;
  for (fs::directory_iterator entry(parent.local(), error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!isStagingName(name)) continue;
    const auto process = name.starts_with(ownPrefix)
                             ? parseInt(split(std::string_view(name).substr(ownPrefix.size()), '-').front())
                             : std::nullopt;
    std::error_code ignored;
    if (process ? hasEnded(static_cast<pid_t>(*process)) : hasLainIdle(entry->path()))
      fs::remove_all(entry->path(), ignored);
  }
}

bool isStagingName(std::string_view name) {
  // The last release left an earlier export under a name with this ending, if it was killed while replacing it.
  return name.starts_with(kStagingPrefix) && !name.ends_with("-old");
}

Result<StagingPlace> StagingPlace::create(const Location& parent, const Location& shownAs) {
  removeAbandonedStaging(parent);
  Location path = parent / fmt::format("{}{}-{:08x}", prefixOfThisHost(), ::getpid(), std::random_device()());
  if (::mkdir(path.local().c_str(), 0777) != 0) return systemFailure(shownAs, "cannot create");
  return StagingPlace(std::move(path));
}

StagingPlace::~StagingPlace() {
  std::error_code ignored;
  if (!path_.empty()) fs::remove_all(path_.local(), ignored);
}

}  // namespace rl
