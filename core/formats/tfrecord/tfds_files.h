#pragma once

#include "core/formats/tfrecord/shard_plan.h"
#include "core/layout/tfds/tfds_rewrite.h"

namespace rl {

/// For each of the dataset's TFDS folders, what the edits do to the features of the records that will be written.
/// Fails if TFDS could not read them.
Result<std::vector<FeatureEdits>> surveyFeatureEdits(const Export& run);

/// Whether a label map is one of TFDS's own files, and so among those below.
bool isTfdsLabelFile(const LabelMap& map, const EditedDataset& source);

/// The files that describe the TFDS folder `index` as it was written, with names below that folder.
Result<std::vector<Sidecar>> makeTfdsFiles(Export& run, std::size_t index, const FeatureEdits& edits,
                                           const ShardPlan& plan, std::span<const ExportTally> written);

}  // namespace rl
