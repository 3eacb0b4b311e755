#pragma once

#include "core/base/job.h"
#include "core/dataset/dataset.h"

namespace rl {

/// Samples the records, and sets the dataset's schema, payload kind, sampled keys and schema notices. Once the index is
/// complete the sample is spread over the whole dataset; before that it comes from the starts of the files.
Result<> resolveSchema(Dataset& dataset, const Job& job);

/// The shards whose first records have an image or boxes, but not under the keys of `layout`.
std::vector<std::size_t> filesOfOtherLayouts(const Dataset& dataset, const Layout& layout);

/// `layout` with the per-object lists that a sample shows to go with its boxes.
Layout withObjectLists(const Dataset& dataset, Layout layout, const Job& job);

}  // namespace rl
