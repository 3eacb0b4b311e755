#include "core/io/manifest.h"

#include <mutex>
#include <new>
#include <set>
#include <unordered_set>

#include <sys/stat.h>
#include <xxhash.h>
#ifdef RECORDLENS_XXHASH_DISPATCHES
#include <xxh_x86dispatch.h>
#endif

#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/io/staging_place.h"

namespace rl {
namespace {

constexpr std::string_view kManifestHeader = "RecordLens export, version 2\n";
constexpr std::string_view kSizesOnlyHeader = "RecordLens export, version 1\n";

class Digester {
 public:
  Digester() {
    if (!state_) throw std::bad_alloc();
    XXH3_64bits_reset(state_.get());
  }

  void add(std::string_view bytes) {
    XXH3_64bits_update(state_.get(), bytes.data(), bytes.size());
    size_ += bytes.size();
  }
  FileDigest result() const { return {size_, XXH3_64bits_digest(state_.get())}; }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), XXH3_freeState};
  std::uint64_t size_ = 0;
};

class DigestingSink final : public ByteSink {
 public:
  DigestingSink(std::unique_ptr<ByteSink> sink, std::function<void(FileDigest)> finished)
      : sink_(std::move(sink)), finished_(std::move(finished)) {}

  Result<> write(std::string_view bytes) override {
    digester_.add(bytes);
    return sink_->write(bytes);
  }
  Result<> writeOwn(const std::string& bytes) override {
    digester_.add(bytes);
    return sink_->writeOwn(bytes);
  }
  Result<> finish() override {
    RL_TRY(sink_->finish());
    finished_(digester_.result());
    return {};
  }

 private:
  std::unique_ptr<ByteSink> sink_;
  std::function<void(FileDigest)> finished_;
  Digester digester_;
};

std::string listedName(const Location& name) {
  return printable(name.text(), std::string::npos);
}

std::string manifestLine(const Location& name, FileDigest digest) {
  return fmt::format("{} {:016x} {}", digest.size, digest.hash, listedName(name));
}

/// Version 1 has no hashes, but was written after every file. The time of a change cannot be set back as the modified
/// time can, but a copy of the folder keeps only the latter.
bool isUntouched(const struct stat& file, const struct stat& manifest) {
  const auto timeOf = [](const timespec& time) { return std::pair(time.tv_sec, time.tv_nsec); };
  const bool copied = timeOf(manifest.st_ctim) != timeOf(manifest.st_mtim);
  return timeOf(file.st_mtim) <= timeOf(manifest.st_mtim) &&
         (copied || timeOf(file.st_ctim) <= timeOf(manifest.st_ctim));
}

}  // namespace

std::string formatManifest(const FolderDigests& files) {
  std::string manifest(kManifestHeader);
  for (const auto& [name, digest] : files) manifest += manifestLine(name, digest) + '\n';
  return manifest;
}

Result<FileDigest> digestOfFile(const Location& path, const Job* job) {
  constexpr std::size_t kStep = 4 << 20;
  // An earlier export is checked before the work and after it, and its shards should be read only once.
  static std::mutex mutex;
  static std::map<std::string, FileDigest> largeFiles;
  RL_ASSIGN(const auto file, openFile(path));
  const std::string identity = file->size() < kStep ? "" : file->version();
  if (const std::scoped_lock lock(mutex); largeFiles.contains(identity)) return largeFiles[identity];
  Digester digester;
  std::string scratch;
  for (std::uint64_t at = 0; at < file->size(); at += kStep) {
    if (job && job->stopRequested()) return cancelled();
    RL_ASSIGN(const std::string_view piece, file->read(at, kStep, scratch));
    digester.add(piece);
  }
  RL_TRY(file->checkUnchanged());
  if (const std::scoped_lock lock(mutex); !identity.empty()) largeFiles[identity] = digester.result();
  return digester.result();
}

std::unique_ptr<ByteSink> digesting(std::unique_ptr<ByteSink> sink, std::function<void(FileDigest)> finished) {
  return std::make_unique<DigestingSink>(std::move(sink), std::move(finished));
}

Result<std::vector<Location>> listContent(const Location& folder) {
  RL_ASSIGN(const auto entries, listFolder(folder));
  std::vector<Location> names;
  for (const FolderEntry& entry : entries) {
    Location name = entry.location.filename();
    if (!isStagingName(name.text()) && name != "lost+found") names.push_back(std::move(name));
  }
  return names;
}

Result<FolderDigests> findOnlyOurOwn(const Location& folder, const Location& shownAs, const Job* job) {
  const Location path = folder / (isFile(folder / kUnfinishedName) ? kUnfinishedName : kManifestName);
  const std::string manifest = readFile(path, limits::kRecordBytes).value_or("");
  const bool sizesOnly = manifest.starts_with(kSizesOnlyHeader);
  struct stat written{};
  if (sizesOnly ? ::stat(path.local().c_str(), &written) != 0 : !manifest.starts_with(kManifestHeader))
    return failAt(shownAs, ErrorCode::OutputRefused, "the folder is not an earlier export, so it will not be replaced");
  std::unordered_set<std::string_view> lines;
  for (const std::string_view line : split(manifest, '\n')) lines.insert(line);

  RL_ASSIGN(const std::vector<Location> content, listContent(folder));
  FolderDigests found;
  for (std::set pending(content.begin(), content.end()); !pending.empty();) {
    const Location name = pending.extract(pending.begin()).value();
    if (name == kManifestName || name == kUnfinishedName) continue;
    struct stat status{};
    if (folder.isRemote()) {
      status.st_mode = isFolder(folder / name) ? S_IFDIR : S_IFREG;
    } else if (::lstat((folder / name).local().c_str(), &status) != 0) {
      return systemFailure(shownAs / name);
    }
    if (S_ISDIR(status.st_mode)) {
      RL_ASSIGN(const auto entries, listFolder(folder / name));
      for (const FolderEntry& entry : entries) pending.insert(name / entry.location.filename());
      continue;
    }
    if (S_ISREG(status.st_mode)) {
      RL_ASSIGN(const FileDigest digest, digestOfFile(folder / name, job));
      found.emplace(name, digest);
      const std::string line =
          sizesOnly ? fmt::format("{} {}", digest.size, listedName(name)) : manifestLine(name, digest);
      if (lines.contains(line) && (!sizesOnly || isUntouched(status, written))) continue;
    }
    return failAt(shownAs, ErrorCode::OutputRefused,
                  "{} was added or changed after the export, so the folder will not be replaced", displayPath(name));
  }
  return found;
}

}  // namespace rl
