#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/base/job.h"
#include "core/io/output_file.h"
#include "core/storage/storage.h"

/// The list of what was written into an output folder, by which only our own untouched files are ever replaced.
namespace rl {

inline constexpr std::string_view kManifestName = ".recordlens-export";
/// Lies in a folder while its files are being exchanged, and lists the old and the new ones as a manifest does.
inline constexpr std::string_view kUnfinishedName = "recordlens-unfinished";

struct FileDigest {
  std::uint64_t size = 0;
  std::uint64_t hash = 0;

  auto operator<=>(const FileDigest&) const = default;
};

/// By the path below the folder.
using FolderDigests = std::multimap<Location, FileDigest>;

std::string formatManifest(const FolderDigests& files);

/// Reads the whole file. `job` may be null.
Result<FileDigest> digestOfFile(const Location& path, const Job* job);

/// Passes everything on to `sink`, and calls `finished` once that has stored it.
std::unique_ptr<ByteSink> digesting(std::unique_ptr<ByteSink> sink, std::function<void(FileDigest)> finished);

/// The entries of `folder`, but for staging places and the lost+found of a disk's top folder.
Result<std::vector<Location>> listContent(const Location& folder);

/// The files in `folder`, provided that each is just as its manifest says. Errors speak of `shownAs`.
Result<FolderDigests> findOnlyOurOwn(const Location& folder, const Location& shownAs, const Job* job);

}  // namespace rl
