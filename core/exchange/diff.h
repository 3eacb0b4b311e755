#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/dataset/record_source.h"
#include "core/example/compare.h"

namespace rl {

struct RecordDifference {
  std::optional<RecordId> before;  ///< absent if the record was added
  std::optional<RecordId> after;   ///< absent if it was removed
  std::string filename;
  std::vector<FeatureChange> changes;
};

struct DatasetDiff {
  std::uint64_t added = 0;
  std::uint64_t removed = 0;
  std::uint64_t changed = 0;
  std::uint64_t same = 0;
  std::uint64_t damaged = 0;                  ///< on either side; they are not compared
  std::vector<RecordDifference> differences;  ///< the first few

  bool isEmpty() const { return added + removed + changed == 0; }
};

struct DiffSide {
  const RecordSource& source;
  const RecordSet* only = nullptr;
};

/// Compares by meaning. Records pair up by filename where that is unique on both sides, and the others by position.
/// A record whose filename alone differs counts as changed.
Result<DatasetDiff> diffDatasets(DiffSide before, DiffSide after, std::size_t maxDifferences, Job& job);

}  // namespace rl
