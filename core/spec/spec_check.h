#pragma once

#include "core/dataset/record_source.h"
#include "core/spec/spec.h"

namespace rl {

/// A record's payload as an export would write it, in `buffer` if it was edited. Fails if the record is damaged.
Result<std::string_view> exportedPayload(const Record& record, std::string& buffer);

/// Which records a spec fails on. Reasons are not kept, since there can be millions: parse a record again for its own.
struct SpecReport {
  std::uint64_t checked = 0;
  RecordSet failures;
  std::uint64_t unreadable = 0;          ///< the failures that no spec would avoid
  std::vector<std::uint64_t> byFeature;  ///< for each of the spec's features, the records that it fails on
};

/// Parses every record that is not dropped, each by itself.
Result<SpecReport> checkRecords(const Spec& spec, const RecordSource& source, Job& job);

}  // namespace rl
