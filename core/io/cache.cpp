#include "core/io/cache.h"

#include <algorithm>
#include <atomic>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <QFile>
#include <QStandardPaths>

#include "core/io/output_file.h"

namespace rl {
namespace {

constexpr std::string_view kEntryEnding = ".scan";

std::uint64_t sealOf(std::string_view key, std::string_view value) {
  return XXH3_64bits_withSeed(value.data(), value.size(), XXH3_64bits(key.data(), key.size()));
}

}  // namespace

Cache::Cache(Location folder, std::uint64_t capacity) : folder_(std::move(folder)), capacity_(capacity) {}

Location Cache::pathOf(std::string_view key) const {
  const std::string whole = std::string(kCacheGeneration) + std::string(key);
  const XXH128_hash_t hash = XXH3_128bits(whole.data(), whole.size());
  return folder_ / fmt::format("{:016x}{:016x}{}", hash.high64, hash.low64, kEntryEnding);
}

std::optional<std::string> Cache::read(std::string_view key) const {
  const Location path = pathOf(key);
  Result<std::string> bytes = readFile(path, capacity_);
  std::uint64_t seal = 0;
  if (!bytes || bytes->size() < sizeof(seal)) return std::nullopt;
  std::memcpy(&seal, bytes->data() + bytes->size() - sizeof(seal), sizeof(seal));
  bytes->resize(bytes->size() - sizeof(seal));
  if (seal != sealOf(key, *bytes)) {
    ::unlink(path.local().c_str());
    return std::nullopt;
  }
  ::utimensat(AT_FDCWD, path.local().c_str(), nullptr, 0);
  return std::move(*bytes);
}

void Cache::write(std::string_view key, std::string_view value) const {
  static std::atomic<unsigned> writes = 0;
  if (value.size() > capacity_ / 4) return;
  makeRoomFor(value.size());
  const Location path = pathOf(key);
  const std::string partial = fmt::format("{}.{}-{}{}", path.text(), ::getpid(), writes++, kEntryEnding);
  const Descriptor file(::open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  const std::uint64_t seal = sealOf(key, value);
  // No sync: the seal shows an entry that a crash cut short.
  const bool whole =
      file && writeFully(file, value) && writeFully(file, {reinterpret_cast<const char*>(&seal), sizeof(seal)});
  if (!whole || ::rename(partial.c_str(), path.local().c_str()) != 0) ::unlink(partial.c_str());
}

void Cache::makeRoomFor(std::uint64_t bytes) const {
  const std::scoped_lock lock(mutex_);
  if (used_ && (*used_ += bytes) <= capacity_) return;
  (void)createFolders(folder_, folder_);
  std::vector<std::tuple<std::int64_t, std::uint64_t, Location>> entries;
  used_ = bytes;
  for (const FolderEntry& entry : entriesOf(folder_)) {
    const FileStatus status = statusOf(entry.location);
    if (status.kind != EntryKind::File || entry.location.extension() != kEntryEnding) continue;
    entries.emplace_back(status.modified, status.size, entry.location);
    *used_ += status.size;
  }
  if (used_ <= capacity_) return;
  std::ranges::sort(entries);
  // Well below the limit, or every further write would list the folder again.
  for (auto entry = entries.begin(); entry != entries.end() && *used_ > capacity_ / 4 * 3; ++entry) {
    ::unlink(std::get<Location>(*entry).local().c_str());
    *used_ -= std::get<std::uint64_t>(*entry);
  }
}

Location usualCacheFolder() {
  const QString home = QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation);
  return home.isEmpty() ? Location() : Location(QFile::encodeName(home).toStdString()) / "recordlens" / "scans";
}

}  // namespace rl
