#include "core/storage/storage.h"

#include "core/base/limits.h"
#include "core/base/text.h"

namespace rl {

/// Every kind of storage. STORAGE(name) needs a definition of that function in this folder. The local one serves
/// everything, so it stays last.
#define RL_STORAGES(STORAGE) STORAGE(remoteStorage) STORAGE(localStorage)

#define RL_DECLARE(name) const Storage& name();
RL_STORAGES(RL_DECLARE)
#undef RL_DECLARE

std::vector<const Storage*>& storageKinds() {
#define RL_ENTRY(name) &name(),
  static std::vector<const Storage*> kinds{RL_STORAGES(RL_ENTRY)};
#undef RL_ENTRY
  return kinds;
}

const Storage& storageOf(const Location& location) {
  return **std::ranges::find_if(storageKinds(), [&](const Storage* kind) { return kind->serves(location); });
}

Result<StoredFilePtr> openFile(const Location& file) {
  return storageOf(file).open(file);
}

FileStatus statusOf(const Location& location) {
  return storageOf(location).status(location);
}

bool isFile(const Location& location) {
  return statusOf(location).kind == EntryKind::File;
}

bool isFolder(const Location& location) {
  return statusOf(location).kind == EntryKind::Folder;
}

bool isPresent(const Location& location) {
  return statusOf(location).kind != EntryKind::Nothing;
}

bool isSameFile(const Location& a, const Location& b) {
  const std::string identity = statusOf(a).identity;
  return !identity.empty() && identity == statusOf(b).identity;
}

Location resolvedPath(const Location& location) {
  return storageOf(location).resolve(location);
}

Result<std::vector<FolderEntry>> listFolder(const Location& folder) {
  RL_ASSIGN(std::vector<FolderEntry> entries, storageOf(folder).list(folder));
  std::ranges::sort(entries, {}, [](const FolderEntry& each) -> const std::string& { return each.location.text(); });
  return entries;
}

std::vector<FolderEntry> entriesOf(const Location& folder) {
  return listFolder(folder).value_or(std::vector<FolderEntry>());
}

Result<WholeFilePtr> readWhole(const Location& file) {
  auto whole = std::make_shared<WholeFile>();
  RL_ASSIGN(whole->file_, openFile(file));
  RL_ASSIGN(whole->bytes_, whole->file_->read(0, whole->file_->size(), whole->scratch_));
  return whole;
}

std::vector<StoredFilePtr> expectFiles(const std::vector<Location>& files) {
  std::vector<StoredFilePtr> coming;
  for (const Location& each : files) {
    const StoredFilePtr file = each.isRemote() ? openFile(each).value_or(nullptr) : nullptr;
    if (file) coming.emplace_back(file)->expect(0, file->size());
  }
  return coming;
}

Result<std::string> readStart(const Location& file, std::size_t size) {
  RL_ASSIGN(const StoredFilePtr opened, openFile(file));
  std::string scratch;
  RL_ASSIGN(const std::string_view view, opened->read(0, size, scratch));
  std::string bytes(view);
  RL_TRY(opened->checkUnchanged());
  return bytes;
}

Result<std::string> readFile(const Location& file, std::uint64_t maxBytes) {
  if (const std::uint64_t size = statusOf(file).size; size > maxBytes) {
    return failAt(file, ErrorCode::PastLimit, "its size of {} is past the limit of {} for such a file",
                  countOf(size, "byte"), formatByteLimit(maxBytes));
  }
  return readStart(file, maxBytes);
}

Result<std::string> readTextFile(const Location& file) {
  RL_ASSIGN(const std::string bytes, readFile(file, limits::kSidecarBytes));
  return inFile(file, decodeText(bytes));
}

}  // namespace rl
