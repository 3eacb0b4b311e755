#pragma once

#include "core/base/json.h"
#include "core/dataset/dataset.h"

namespace rl {

struct FoundRecords {
  RecordSet records;
  std::optional<Error> firstMiss;  ///< about a run that this dataset does not hold
};

/// How a saved file says which records it means.
class RecordRefs {
 public:
  /// By file, offset and checksum, so that an edit is never applied to other data:
  /// [{"file": …, "runs": [[offset, count, checksum], …]}, …]. The dataset must outlive it.
  RecordRefs(const Dataset& dataset) : dataset_(&dataset) {}
  /// By number, for a file that says elsewhere which records it counts: [first, count, first, count, …].
  explicit RecordRefs(std::uint32_t recordCount) : recordCount_(recordCount) {}

  Json toJson(const RecordSet& records) const;
  /// Fails only if the JSON is malformed.
  Result<FoundRecords> find(const Json& json) const;

 private:
  const Dataset* dataset_ = nullptr;
  std::uint32_t recordCount_ = 0;
};

}  // namespace rl
