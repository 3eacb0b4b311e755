#pragma once

#include <string>
#include <vector>

#include "core/edit/edited_dataset.h"
#include "core/example/compare.h"

namespace rl {

/// What a step would do to the records that are not dropped.
struct EditPreview {
  struct Row {
    RecordId record;
    FeatureChange change;
  };

  std::uint64_t matches = 0;
  std::vector<Row> rows;  ///< of the first few matches
  std::uint64_t refusals = 0;
  std::string firstRefusal;
  std::uint64_t collisions = 0;  ///< records that would newly share their filename with another
  std::string firstCollision;
};

/// Reads every record in the step's reach, and changes nothing.
Result<EditPreview> previewStep(const EditedDatasetPtr& source, const StepPtr& step, std::size_t maxRecords, Job& job);

/// Fails if any record would refuse the step. Reads only where that is possible.
Result<> checkStepApplies(const EditedDatasetPtr& source, const StepPtr& step, Job& job);

}  // namespace rl
