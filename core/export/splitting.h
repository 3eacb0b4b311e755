#pragma once

#include <vector>

#include "core/export/sink.h"

namespace rl {

/// The same order for the same seed, on every platform.
void shuffleRecords(std::vector<RecordId>& records, std::uint64_t seed);

/// Deals `records` into the new splits, each in ascending order, so that the records, the boxes and every
/// class are divided in their shares as nearly as they can be. Records whose filenames have the same capture of
/// `groupBy` stay together, and so do those with the same or nearly the same picture.
Result<std::vector<std::vector<RecordId>>> splitRecords(Export& run, const std::vector<RecordId>& records);

}  // namespace rl
