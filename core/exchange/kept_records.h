#pragma once

#include "core/exchange/export.h"

namespace rl {

/// Calls `visit(part, record)` for each record that an export would write, on the job's threads. There is a `Part` for
/// each chunk of the index, and they are returned in order.
template <typename Part, typename Visit>
Result<std::vector<Part>> surveyKeptRecords(const RecordSource& source, const ExportOptions& options, std::string stage,
                                            Job& job, Visit visit) {
  const RecordIndex& index = source.dataset().index;
  // Unless it is to be skipped, damage stops the export later on, so the checksums can wait.
  const Payloads payloads = options.skipDamaged ? Payloads::Check : Payloads::Trust;
  std::vector<Part> parts(index.chunkCount());
  RL_TRY(forEachChunk(source, job, std::move(stage), {}, [&](RecordReader& reader, std::size_t chunk) -> Result<> {
    for (auto [id, end] = index.recordsOfChunk(chunk); id < end; ++id) {
      if (options.only && !options.only->contains(id)) continue;
      const Record& record = reader.read(id, payloads);
      if (!record.dropped && record.damage.empty()) visit(parts[chunk], record);
    }
    return {};
  }));
  return parts;
}

}  // namespace rl
