#pragma once

#include <set>

#include "core/base/job.h"
#include "core/dataset/dataset.h"
#include "core/layout/inference/feature_sample.h"

/// What the records mean: from the files beside them, and from a sample.
namespace rl {

/// Finds the TFDS metadata of each shard: in its folder, or in one above whose filename template names it. Gives those
/// shards their splits, and notes the shards that the metadata lists in vain.
void attachTfdsMetadata(Dataset& dataset);

/// Reads the config that the user chose, or else a pipeline.config in the dataset's folder, or else one nearby that
/// names a file of the dataset. A chosen one that cannot be read is an error, and any other a notice.
Result<> attachTrainerConfig(Dataset& dataset);

/// Where the Object Detection API's tutorials keep the label map and the config, seen from the folder of the records.
std::vector<Location> foldersNear(const Location& folder);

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

/// The classes in a sample of records.
struct SampledClasses {
  std::int64_t firstId = 0;  ///< for a plain list of names
  std::set<std::string> names;
  std::set<std::int64_t> ids;
};

/// Gives each shard the label map that the user chose, or else its TFDS label files, or else the nearest one: in its
/// own folder, or in one above, up to the folder that was opened and at least one level. Failing those, it takes one
/// that the config names or a nearby folder holds, if that has the shard's `classes`. A chosen map that cannot be read
/// is an error; every other problem becomes a notice.
Result<LabelMaps> findLabelMaps(const Dataset& dataset, const Layouts& layouts,
                                std::span<const std::shared_ptr<const SampledClasses>> classes,
                                std::vector<Notice>& notices);

}  // namespace rl
