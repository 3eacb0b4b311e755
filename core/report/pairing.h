#pragma once

#include <optional>
#include <vector>

#include "core/dataset/record_source.h"

/// Which record of one dataset is which of another.
namespace rl {

struct DiffSide {
  const RecordSource& source;
  const RecordSet* only = nullptr;
  bool withDropped = false;
};

struct RecordPair {
  std::optional<RecordId> before;  ///< absent if the record was added
  std::optional<RecordId> after;   ///< absent if it was removed
  bool meanTheSame = false;        ///< which takes no account of their splits
  bool sameImage = false;          ///< byte for byte
  bool namedImagesDiffer = false;  ///< those in files beside the records
};

struct Pairing {
  std::vector<RecordPair> pairs;  ///< in the order of `before`, and then those that were added
  std::uint64_t damaged = 0;      ///< on either side; they are in no pair
};

/// Records pair up by image, then by filename where that is unique on both sides, and then those without such a name
/// by position.
Result<Pairing> pairRecords(DiffSide before, DiffSide after, Job& job);

/// What the label maps call the class ids of a record, by the key that holds them.
std::map<std::string, std::string> mappedClassesOf(const Record& record, const RecordSource& source,
                                                   AnnotationReader& reader);

}  // namespace rl
