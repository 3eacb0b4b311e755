#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/example/compare.h"
#include "core/report/pairing.h"

namespace rl {

struct RecordDifference {
  std::optional<RecordId> before;  ///< absent if the record was added
  std::optional<RecordId> after;   ///< absent if it was removed
  std::string filename;
  std::vector<FeatureChange> changes;
  std::vector<std::string> objects;     ///< what became of its boxes, in words
  std::vector<std::string> objectKeys;  ///< the features among `changes` that those words account for
};

/// A class id that the two sides' label maps describe differently. A side that lacks it has an empty text.
struct ClassDifference {
  std::int64_t id = 0;
  std::string before;
  std::string after;
  auto operator<=>(const ClassDifference&) const = default;
};

struct DatasetDiff {
  std::uint64_t added = 0;
  std::uint64_t removed = 0;
  std::uint64_t changed = 0;
  std::uint64_t same = 0;
  std::uint64_t damaged = 0;                  ///< on either side; they are not compared
  std::vector<RecordDifference> differences;  ///< the first few
  std::vector<ClassDifference> classes;
  /// How many records went from one split to another, which alone makes no record differ.
  std::map<std::pair<std::string, std::string>, std::uint64_t> moved;

  bool isEmpty() const { return added + removed + changed == 0 && classes.empty(); }
};

/// Compares the records that pairRecords() pairs, by meaning.
/// A record whose filename alone differs counts as changed, and so does one whose ids the label maps name differently.
/// Label maps, and the image files that records only name, are compared where both sides have them.
Result<DatasetDiff> diffDatasets(DiffSide before, DiffSide after, std::size_t maxDifferences, Job& job);

}  // namespace rl
