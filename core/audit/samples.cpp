#include <algorithm>

#include "core/audit/findings.h"

namespace rl {
namespace {

/// Calls `visit` with the findings of each record that has any, but for those dismissed, until it returns false.
template <typename Visit>
void forEachFaultyRecord(const Findings& findings, const RecordSet* only, Visit visit) {
  for (std::size_t chunk = 0; chunk < findings.chunks.size(); ++chunk) {
    std::vector<Finding> found = findings.within(findings.source->dataset().index.recordsOfChunk(chunk));
    std::erase_if(found, [&](const Finding& each) {
      return findings.isDismissed(each) || (only && !only->contains(each.record));
    });
    for (auto first = found.begin(); first != found.end();) {
      const auto end =
          std::find_if(first, found.end(), [&](const Finding& each) { return each.record != first->record; });
      if (!visit(std::span(first, end))) return;
      first = end;
    }
  }
}

}  // namespace

ByCheck<std::vector<WordedFinding>> sampleFindings(const Findings& findings, const RecordSet* only, std::size_t most) {
  ByCheck<std::vector<WordedFinding>> samples;
  const auto isWanted = [&](const Finding& each) {
    return samples[each.check].size() < most && !findings.causeOf(each);
  };
  std::uint64_t left = 0;
  for (const CheckTally& tally : findings.outline.rest)
    left += std::min<std::uint64_t>(tally.findings - tally.general, most);
  const auto reader = findings.source->reader();
  FindingWriter writer(findings, *findings.source);
  forEachFaultyRecord(findings, only, [&](std::span<const Finding> found) {
    if (std::ranges::none_of(found, isWanted)) return left > 0;
    for (WordedFinding& each : writer.write(reader->read(found.front().record, Payloads::Check))) {
      if (!isWanted(each.finding) || findings.isDismissed(each.finding)) continue;
      left -= std::min<std::uint64_t>(left, 1);
      samples[each.finding.check].push_back(std::move(each));
    }
    return left > 0;
  });
  return samples;
}

std::vector<RecordId> worstRecords(const Findings& findings, const RecordSet* only, std::size_t most) {
  struct Rank {    // the lowest is the worst
    int turn = 0;  // later for a note, and for a check that has had its record
    bool lacksErrors = false;
    std::ptrdiff_t minusErrors = 0;
    std::ptrdiff_t minusWarnings = 0;
    RecordId record;

    auto operator<=>(const Rank&) const = default;
  };
  std::vector<Rank> worst;
  CheckSet shown{};
  forEachFaultyRecord(findings, only, [&](std::span<const Finding> found) {
    const auto count = [&](Severity severity) { return std::ranges::count(found, severity, &Finding::severity); };
    const Finding& gravest = *std::ranges::min_element(found, {}, &Finding::severity);
    const bool repeats = std::exchange(shown[gravest.check], true);
    worst.push_back({int{gravest.severity() == Severity::Note} + int{repeats}, gravest.severity() != Severity::Error,
                     -count(Severity::Error), -count(Severity::Warning), gravest.record});
    std::ranges::push_heap(worst);
    if (worst.size() > most) {
      std::ranges::pop_heap(worst);
      worst.pop_back();
    }
    return true;
  });
  for (Rank& rank : worst) rank.turn = 0;  // it chooses them, but does not order them
  std::ranges::sort(worst);
  std::vector<RecordId> records;
  for (const Rank& rank : worst) records.push_back(rank.record);
  return records;
}

}  // namespace rl
