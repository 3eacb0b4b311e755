#pragma once

#include <vector>

#include "core/dataset/catalog.h"
#include "core/query/filter.h"

namespace rl {

/// The records that pass `filter`, dropped ones included. Reads records only for feature() terms.
Result<RecordSet> selectRecords(const Catalog& catalog, const Filter& filter, const RecordSet& reviewed, Job& job);

/// The same by reading every record, with no catalog.
Result<RecordSet> scanForRecords(const RecordSource& source, const Filter& filter, const RecordSet& reviewed, Job& job);

enum class SortKey { Record, Filename, Label, Boxes, SmallestBox, Width, Height, Bytes };

struct SortOrder {
  SortKey key = SortKey::Record;
  bool descending = false;

  bool operator==(const SortOrder&) const = default;
};

/// Records that compare equal stay in the order of their numbers.
std::vector<RecordId> sortRecords(const Catalog& catalog, const RecordSet& records, SortOrder order);

}  // namespace rl
