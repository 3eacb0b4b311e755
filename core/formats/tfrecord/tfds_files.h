#pragma once

#include <map>

#include "core/export/piece.h"
#include "core/layout/tfds/tfds_rewrite.h"

namespace rl {

/// For each of the dataset's TFDS folders, what the edits do to the features of the records that will be written.
/// Fails if TFDS could not read them.
Result<std::vector<FeatureEdits>> surveyFeatureEdits(const EditedDataset& source, const ExportOptions& options,
                                                     Job& job);

struct TfdsShard {
  const std::optional<TfdsPlace>& place;
  const ExportTally& written;
};

/// The files that describe one TFDS folder of the export, with names below that folder. `labelMaps` are those of its
/// label files that are in use, by name.
Result<std::vector<Sidecar>> makeTfdsFiles(const TfdsMetadata& metadata, const FeatureEdits& edits,
                                           const std::map<std::string, const LabelMap*>& labelMaps,
                                           std::span<const TfdsShard> shards, std::vector<std::string>& warnings);

}  // namespace rl
