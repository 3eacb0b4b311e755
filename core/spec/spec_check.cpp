#include "core/spec/spec_check.h"

#include <algorithm>

#include "core/dataset/pass.h"
#include "core/spec/spec_parser.h"

namespace rl {
namespace {

void checkChunk(const Spec& spec, ChunkRecords& records, SpecReport& report) {
  report.byFeature.resize(spec.features.size());
  SpecParser parser(spec);
  std::string buffer;
  while (const Record* record = records.next()) {
    ++report.checked;
    const Result<std::string_view> payload = exportedPayload(*record, buffer);
    const bool readable = payload && parser.setRecord(*payload);
    bool fails = !readable;
    for (std::size_t i = 0; readable && i < spec.features.size(); ++i) {
      if (parser.parse(spec.features[i])) continue;
      ++report.byFeature[i];
      fails = true;
    }
    if (!readable) ++report.unreadable;
    if (fails) report.failures.insert(record->id);
  }
}

}  // namespace

Result<std::string_view> exportedPayload(const Record& record, std::string& buffer) {
  if (!record.damage.empty()) return fail({ErrorCode::Damaged}, "{}", record.damage);
  if (!record.edited()) return record.stored.payload;
  record.example.serialize(buffer);
  return buffer;
}

Result<SpecReport> checkRecords(const Spec& spec, const RecordSource& source, Job& job) {
  RL_TRY(checkSpec(spec));
  const Pass pass{.stage = "Checking the spec", .records = Pass::Records::Undropped, .payloads = Payloads::Check};
  const auto check = [&](ChunkRecords& records, SpecReport& part) { checkChunk(spec, records, part); };
  RL_ASSIGN(const std::vector<SpecReport> parts, mapChunks<SpecReport>(source, pass, job, check));
  SpecReport report{.byFeature = std::vector<std::uint64_t>(spec.features.size())};
  for (const SpecReport& part : parts) {
    report.checked += part.checked;
    report.unreadable += part.unreadable;
    std::ranges::transform(report.byFeature, part.byFeature, report.byFeature.begin(), std::plus());
    for (const RecordSet::Run run : part.failures.runs()) report.failures.insert(run);
  }
  return report;
}

}  // namespace rl
