#pragma once

#include <vector>

#include "core/exchange/export.h"

namespace rl {

/// The same order for the same seed, on every platform.
void shuffleRecords(std::vector<RecordId>& records, std::uint64_t seed);

/// Deals `records` into parts of the given shares, each in ascending order, so that every class is divided in those
/// shares as nearly as it can be. Records whose filenames have the same capture of `groupBy` stay together.
Result<std::vector<std::vector<RecordId>>> splitRecords(const Catalog& catalog, const std::vector<RecordId>& records,
                                                        const std::vector<SplitShare>& shares,
                                                        const std::string& groupBy, std::uint64_t seed);

}  // namespace rl
