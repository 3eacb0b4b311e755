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

/// Deals `records` into the new splits, each in ascending order, so that the records, the boxes and every
/// class are divided in their shares as nearly as they can be. Records whose filenames have the same capture of
/// `groupBy` stay together, and so do those with the same or nearly the same picture.
Result<std::vector<std::vector<RecordId>>> splitRecords(Export& run, const std::vector<RecordId>& records);

}  // namespace rl
