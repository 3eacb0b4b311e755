#pragma once

#include <vector>

#include "core/audit/findings.h"
#include "core/dataset/picked.h"
#include "core/query/filter.h"

namespace rl {

/// The records that pass `filter`, dropped ones included. Reads records only for feature() terms.
Result<RecordSet> selectRecords(const Catalog& catalog, const Filter& filter, const RecordSet& reviewed, Job& job);

/// The same by reading every record, with no catalog.
Result<RecordSet> scanForRecords(const RecordSource& source, const Filter& filter, const RecordSet& reviewed, Job& job);

enum class SortKey { Record, Filename, Label, Boxes, SmallestBox, Width, Height, Bytes, Brightness, Sharpness };

struct SortOrder {
  SortKey key = SortKey::Record;
  bool descending = false;

  bool needsImages() const { return key == SortKey::Brightness || key == SortKey::Sharpness; }
  bool operator==(const SortOrder&) const = default;
};

/// Records that compare equal stay in the order of their numbers. Brightness and sharpness come from `findings`; images
/// that it has not seen come last.
std::vector<RecordId> sortRecords(const Catalog& catalog, const RecordSet& records, SortOrder order,
                                  const Findings* findings = nullptr);

/// In the order in which they were picked, and then the rest.
void sortAsPicked(std::vector<RecordId>& records, const Picked& picked);

}  // namespace rl
