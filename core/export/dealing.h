#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rl {

/// Records that go to one split together.
struct SplitGroup {
  std::uint32_t records = 0;
  std::uint64_t boxes = 0;
  std::uint32_t rarestClass = 0;  ///< a rank from 1, higher for rarer; 0 without labels
  std::uint32_t part = 0;
};

/// Gives each group a part, so that the parts have their `shares` of the records, of the boxes and of each class as
/// nearly as the groups allow. `order` lists the groups by falling `rarestClass`.
void dealGroups(std::vector<SplitGroup>& groups, std::span<const std::uint32_t> order, std::span<const double> shares,
                std::uint64_t seed);

}  // namespace rl
