#pragma once

#include "core/audit/auditor.h"
#include "core/dataset/catalog/statistics.h"
#include "tests/core/testing.h"

namespace rl::test {

/// All that opening and auditing find out, as text.
inline std::vector<std::string> learntFrom(const DatasetPtr& dataset) {
  Job job;
  const auto source = std::make_shared<RecordSource>(dataset);
  const CatalogPtr catalog = must(buildCatalog(source, nullptr, job));
  const FindingsPtr findings = must(Auditor().run({.source = source}, job));
  const Statistics statistics = computeStatistics(*catalog);
  std::vector<std::string> lines = messagesOf(dataset->notices());
  for (const auto& each : statistics.classes) lines.push_back(fmt::format("{} {}", each.title(), each.boxes));
  const auto reader = source->reader();
  FindingWriter writer(*findings, *source);
  for (RecordId id; id.value < dataset->index.size(); ++id) {
    const Record& record = reader->read(id, Payloads::Check);
    lines.push_back(fmt::format("{} {}", record.place.key.value, record.stored.framed.size()));
    for (const auto& [finding, message] : writer.write(record)) lines.push_back(message);
  }
  return lines;
}

}  // namespace rl::test
