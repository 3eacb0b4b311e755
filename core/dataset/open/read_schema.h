#pragma once

#include "core/base/job.h"
#include "core/dataset/dataset.h"
#include "core/layout/inference/feature_sample.h"

/// What the records mean: from the files beside them, and from a sample.
namespace rl {

/// Finds the TFDS metadata of each shard: in its folder, or in one above whose filename template names it. Gives those
/// shards their splits, and notes the shards that the metadata lists in vain.
void attachTfdsMetadata(Dataset& dataset);

/// Samples the records, and sets the dataset's schema, payload kind, sampled keys and schema notices. Files get layouts
/// of their own once the index is complete.
Result<> resolveSchema(Dataset& dataset, const Job& job);

/// `layout` with the per-object lists that a sample of these files shows to go with its boxes.
Result<Layout> withObjectLists(const Dataset& dataset, std::span<const std::size_t> shards, Layout layout,
                               const Job& job);

// The parts of resolveSchema().

/// A few hundred records of these files. Once the index is complete they are spread over all of them; before that they
/// come from the starts.
Result<FeatureSample> sampleRecords(const Dataset& dataset, std::span<const std::size_t> shards, const Job& job);

/// Gives each shard the label map that the user chose, or else its TFDS label files, or else the nearest one: in its
/// own folder, or in one above, up to the folder that was opened and at least one level. A chosen map that cannot be
/// read is an error; every other problem becomes a notice. `firstIds` number a plain list of names, for each shard.
Result<LabelMaps> findLabelMaps(const Dataset& dataset, const Layouts& layouts, std::span<const std::int64_t> firstIds,
                                std::vector<Notice>& notices);

}  // namespace rl
