#pragma once

#include "core/base/json.h"
#include "core/dataset/dataset.h"

/// Records as saved edits name them: by file, offset and source checksum, so that an edit is never applied to other
/// data.
namespace rl {

/// [{"file": …, "runs": [[offset, count, checksum], …]}, …]
Json recordsToJson(const RecordSet& records, const Dataset& dataset);

struct FoundRecords {
  RecordSet records;
  std::optional<Error> firstMiss;  ///< about a run that this dataset does not hold
};

/// Fails only if the JSON is malformed.
Result<FoundRecords> findRecords(const Json& json, const Dataset& dataset);

}  // namespace rl
