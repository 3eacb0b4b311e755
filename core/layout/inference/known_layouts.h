#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/layout/layout.h"
#include "core/storage/storage.h"

namespace rl {

/// A row of resources/layouts/known.json.
struct KnownLayout {
  Layout layout;
  std::vector<std::string> requiredKeys;  ///< a dataset that has them all is of this layout
  std::vector<std::string> aliases;       ///< other writers of the same keys
  bool orderUnknown = false;              ///< its writers do not agree on the order of corners
};

/// In the order in which they are tried.
std::span<const KnownLayout> knownLayouts();
const KnownLayout* findKnownLayout(std::string_view name);
std::vector<std::string> knownLayoutNames();

Result<Layout> readLayoutFile(const Location& path);
Result<> writeLayoutFile(const Location& path, const Layout& layout);

}  // namespace rl
