#pragma once

#include "core/base/job.h"
#include "core/dataset/dataset.h"

namespace rl {

/// Samples the records, and sets the dataset's schema, payload kind, sampled keys and schema notices. Files get layouts
/// of their own once the index is complete.
Result<> resolveSchema(Dataset& dataset, const Job& job);

/// `layout` with the per-object lists that a sample of these files shows to go with its boxes.
Result<Layout> withObjectLists(const Dataset& dataset, std::span<const std::size_t> shards, Layout layout,
                               const Job& job);

}  // namespace rl
