#pragma once

#include <random>
#include <vector>

#include "core/export/sink.h"

namespace rl {

/// std::shuffle's order differs between standard libraries; the engine's numbers do not.
template <typename Item>
void shufflePortably(std::vector<Item>& items, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[random() % i]);
}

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

/// Deals `records` into the new splits, each in ascending order, so that the records, the boxes and every
/// class are divided in their shares as nearly as they can be. Records whose filenames have the same capture of
/// `groupBy` stay together, and so do those with the same or nearly the same picture.
Result<std::vector<std::vector<RecordId>>> splitRecords(Export& run, const std::vector<RecordId>& records);

}  // namespace rl
