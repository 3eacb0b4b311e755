#pragma once

#include <functional>
#include <span>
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

/// A filename or source id that a record has, and where it had it from.
struct IdentityUse {
  std::uint64_t hash = 0;
  RecordId record;
  std::uint64_t origin = 0;

  static IdentityUse ofFilename(RecordId record, std::string_view before, std::string_view after) {
    return {hashOfBytes(after), record, before.empty() ? record.value : hashOfBytes(before)};
  }
  auto operator<=>(const IdentityUse&) const = default;
};
using IdentityUses = std::vector<IdentityUse>;

/// Calls `visit` with the uses of each value, in the order of their records.
void forEachValue(std::vector<IdentityUses> parts, const std::function<void(std::span<const IdentityUse>)>& visit);

struct FilenameCollisions {
  std::uint64_t records = 0;
  std::uint64_t names = 0;
  std::string first;  ///< safe to show
};
/// Names that were shared before the edits do not count.
FilenameCollisions findCollisions(std::vector<IdentityUses> parts, const RecordSource& edited);

}  // namespace rl
