#pragma once

#include <map>

#include "core/storage/storage.h"

namespace rl {

struct NamedEntry {
  std::string name;
  EntryKind kind = EntryKind::Nothing;
};
using FolderNames = std::shared_ptr<const std::vector<NamedEntry>>;

/// As listFolder(), but lighter for a folder of very many files.
Result<FolderNames> namesIn(const Location& folder);

/// While it lives, namesIn() lists each folder only once for this thread. Finding labels walks a dataset several times.
class RememberedNames {
 public:
  RememberedNames();
  RememberedNames(const RememberedNames&) = delete;
  RememberedNames& operator=(const RememberedNames&) = delete;
  ~RememberedNames();

 private:
  friend Result<FolderNames> namesIn(const Location& folder);

  RememberedNames* outer_;
  std::map<Location, FolderNames> byFolder_;
};

}  // namespace rl
