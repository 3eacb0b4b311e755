#pragma once

#include "core/edit/edited_dataset.h"
#include "core/predictions/compared.h"

namespace rl {

/// The `added` paths, and then an empty one if the dataset's own records hold a model's output.
std::vector<Location> withOwnPredictions(std::vector<Location> added, const Dataset& dataset);

/// Whether it is a COCO results file or a folder of YOLO predictions, going by how it starts.
bool looksLikePredictions(const Location& path);

/// The predictions that are loaded for a dataset, kept in step with its edits. A value; copies share what they have
/// read.
class LoadedPredictions {
 public:
  /// Reads those of `paths` that are new, or have changed, and compares all with `source`. An empty path stands for the
  /// dataset's own records. Any other is a COCO results file, a folder of YOLO files, or TFRecords.
  void update(const EditedDatasetPtr& source, std::span<const Location> paths, Job& job);

  /// In the order of their paths.
  const std::vector<ComparedPtr>& compared() const { return compared_; }
  /// Why any are not among those.
  const std::map<Location, Error>& failures() const { return failures_; }

 private:
  Result<PredictionsPtr> read(const Location& path, const EditedDataset& source, Job& job) const;

  LabelledImages labelled_;
  std::map<Location, std::pair<std::int64_t, PredictionsPtr>> read_;  // with the time of the file's last change
  std::vector<ComparedPtr> compared_;
  std::map<Location, Error> failures_;
};

}  // namespace rl
