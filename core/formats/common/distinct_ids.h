#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace rl {

struct IdSlot {
  std::string_view split;
  std::optional<std::int64_t>* id = nullptr;
};

/// Leaves each id to the first slot of a split that has it. All others get new ones in their order, above every id in
/// use. Returns the number of those.
std::size_t makeIdsDistinct(const std::vector<IdSlot>& slots);

}  // namespace rl
