#include "core/storage/folder_names.h"

namespace rl {
namespace {

thread_local RememberedNames* remembered = nullptr;

}  // namespace

RememberedNames::RememberedNames() : outer_(std::exchange(remembered, this)) {}

RememberedNames::~RememberedNames() {
  remembered = outer_;
}

Result<FolderNames> namesIn(const Location& folder) {
  FolderNames unremembered;
  FolderNames& names = remembered ? remembered->byFolder_[resolvedPath(folder)] : unremembered;
  if (names) return names;
  RL_ASSIGN(const std::vector<FolderEntry> entries, storageOf(folder).list(folder));
  auto listed = std::make_shared<std::vector<NamedEntry>>();
  for (const auto& [location, kind] : entries)
    listed->push_back({location.text().substr(location.text().rfind('/') + 1), kind});
  std::ranges::sort(*listed, {}, &NamedEntry::name);
  return names = std::move(listed);
}

}  // namespace rl
