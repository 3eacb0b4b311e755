#include "core/spec/spec_check.h"

#include <algorithm>
#include <mutex>

#include "core/spec/spec_parser.h"

namespace rl {
namespace {

SpecReport checkRun(const Spec& spec, RecordReader& reader, RecordSet::Run records) {
  SpecReport report{.byFeature = std::vector<std::uint64_t>(spec.features.size())};
  SpecParser parser(spec);
  std::string buffer;
  for (RecordId id = records.first; id < records.end; ++id) {
    const Record& record = reader.read(id, Payloads::Check);
    if (record.dropped) continue;
    ++report.checked;
    const Result<std::string_view> payload = exportedPayload(record, buffer);
    const bool readable = payload && parser.setRecord(*payload);
    bool fails = !readable;
    for (std::size_t i = 0; readable && i < spec.features.size(); ++i) {
      if (parser.parse(spec.features[i])) continue;
      ++report.byFeature[i];
      fails = true;
    }
    if (!readable) ++report.unreadable;
    if (fails) report.failures.insert(id);
  }
  return report;
}

}  // namespace

Result<std::string_view> exportedPayload(const Record& record, std::string& buffer) {
  if (!record.damage.empty()) return fail("{}", record.damage);
  if (!record.edited()) return record.frame.payload();
  record.example.serialize(buffer);
  return buffer;
}

Result<SpecReport> checkRecords(const Spec& spec, const RecordSource& source, Job& job) {
  RL_TRY(checkSpec(spec));
  const RecordIndex& index = source.dataset().index;
  SpecReport report{.byFeature = std::vector<std::uint64_t>(spec.features.size())};
  std::vector<RecordSet> failuresOfChunks(index.chunkCount());
  std::mutex mutex;
  RL_TRY(forEachChunk(source, job, "Checking the spec", {}, [&](RecordReader& reader, std::size_t chunk) -> Result<> {
    SpecReport part = checkRun(spec, reader, index.recordsOfChunk(chunk));
    failuresOfChunks[chunk] = std::move(part.failures);
    const std::scoped_lock lock(mutex);
    report.checked += part.checked;
    report.unreadable += part.unreadable;
    std::ranges::transform(report.byFeature, part.byFeature, report.byFeature.begin(), std::plus());
    return {};
  }));
  for (const RecordSet& failures : failuresOfChunks) {
    for (const RecordSet::Run run : failures.runs()) report.failures.insert(run);
  }
  return report;
}

}  // namespace rl
