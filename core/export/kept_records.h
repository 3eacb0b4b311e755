#pragma once

#include "core/dataset/pass.h"
#include "core/export/export.h"

namespace rl {

/// Calls `visit(part, record)` for each record that an export would write, on the job's threads. There is a `Part` for
/// each chunk of the index, and they are returned in order.
template <typename Part, typename Visit>
Result<std::vector<Part>> surveyKeptRecords(const RecordSource& source, const ExportOptions& options, std::string stage,
                                            Job& job, Visit visit) {
  // Unless it is to be skipped, damage stops the export later on, so the checksums can wait.
  const Payloads payloads = options.skipDamaged ? Payloads::Check : Payloads::Trust;
  const Pass pass{.stage = std::move(stage), .only = options.only ? &*options.only : nullptr, .payloads = payloads};
  return mapChunks<Part>(source, pass, job, [&](ChunkRecords& records, Part& part) {
    while (const Record* record = records.next()) visit(part, *record);
  });
}

}  // namespace rl
