#pragma once

#include <vector>

#include "core/exchange/export.h"

namespace rl {

/// The same order for the same seed, on every platform.
void shuffleRecords(std::vector<RecordId>& records, std::uint64_t seed);

/// Deals `records` into the splits of `options`, each in ascending order, so that every class is divided in their
/// shares as nearly as it can be. Records whose filenames have the same capture of `groupBy` stay together.
Result<std::vector<std::vector<RecordId>>> splitRecords(const RecordSource& source,
                                                        const std::vector<RecordId>& records,
                                                        const ExportOptions& options, const Catalog* cached, Job& job);

}  // namespace rl
