#include "core/audit/findings.h"

#include <algorithm>

namespace rl {
namespace {

template <typename Visit>
void forEachFinding(const Findings& findings, Visit visit) {
  for (std::size_t chunk = 0; chunk < findings.chunks.size(); ++chunk) {
    for (const Finding& finding : findings.within(findings.source->dataset().index.recordsOfChunk(chunk)))
      visit(finding);
  }
}

/// Adds each finding to the tallies that `placeOf` gives for it.
template <typename PlaceOf>
void countFindings(const Findings& findings, const RecordSet* only, PlaceOf placeOf) {
  ByCheck<std::optional<RecordId>> last{};
  forEachFinding(findings, [&](const Finding& finding) {
    if (only && !only->contains(finding.record)) return;
    CheckTally& count = placeOf(finding)[finding.check];
    if (findings.isDismissed(finding)) {
      ++count.dismissed;
      return;
    }
    ++count.findings;
    count.mild += finding.isMild ? 1 : 0;
    if (std::exchange(last[finding.check], finding.record) != finding.record) ++count.records;
  });
}

}  // namespace

std::uint64_t countOf(const Tallies& tallies, Severity severity) {
  std::uint64_t count = 0;
  for (const CheckInfo& each : allChecks()) {
    const CheckTally& tally = tallies[each.check];
    count += (each.severity == severity ? tally.findings - tally.mild : 0) +
             (severity == Severity::Warning ? tally.mild : 0);
  }
  return count;
}

Severity severityOf(Check check, const Tallies& tallies) {
  return tallies[check].mild > 0 && tallies[check].mild == tallies[check].findings ? Severity::Warning
                                                                                   : infoOf(check).severity;
}

std::string Outline::Entry::describeSymptoms() const {
  std::vector<std::string> parts = listOf(checksFound(symptoms), [&](Check check) {
    return fmt::format("{} {}", formatCount(symptoms[check].findings), infoOf(check).name);
  });
  if (parts.size() < 2) return join(parts, "");
  return fmt::format("{} and {}", join(std::span(parts).first(parts.size() - 1), ", "), parts.back());
}

std::vector<Check> checksFound(const Tallies& tallies) {
  std::vector<Check> checks;
  for (const CheckInfo& each : allChecks()) {
    if (tallies[each.check].findings > 0) checks.push_back(each.check);
  }
  std::ranges::stable_sort(checks, {}, [&](Check check) { return severityOf(check, tallies); });
  return checks;
}

std::vector<Finding> Findings::within(RecordSet::Run records) const {
  const RecordIndex& index = source->dataset().index;
  std::vector<Finding> own;
  for (RecordId id = records.first; id < records.end && id.value < index.size();) {
    const std::size_t chunk = index.chunkOf(id);
    std::ranges::copy(findingsIn(chunks.findingsOf(chunk), records), std::back_inserter(own));
    id = index.recordsOfChunk(chunk).end;
  }
  const auto wide = findingsIn(survey->findings, records);
  if (wide.empty()) return own;
  std::vector<Finding> all(own.size() + wide.size());
  std::ranges::merge(own, wide, all.begin(), {}, &Finding::record, &Finding::record);
  return all;
}

std::vector<Finding> Findings::of(RecordId record) const {
  std::vector<Finding> found = within({record, record + 1});
  std::erase_if(found, [&](const Finding& finding) { return isDismissed(finding); });
  return found;
}

const Cause* Findings::causeOf(const Finding& finding) const {
  for (const CausePtr& cause : survey->norms.causes) {
    if (std::ranges::count(cause->symptoms, finding.check) > 0 && cause->records.contains(finding.record) &&
        !isDismissed(*cause))
      return cause.get();
  }
  return nullptr;
}

RecordSet Findings::recordsWith(const std::function<bool(const Finding&)>& test) const {
  RecordSet records;
  forEachFinding(*this, [&](const Finding& finding) {
    if (test(finding) && !isDismissed(finding)) records.insert(finding.record);
  });
  return records;
}

RecordSet Findings::recordsWith(const CheckSet& checks) const {
  return recordsWith([&](const Finding& finding) { return checks[finding.check]; });
}

RecordSet Findings::recordsWith(Check check) const {
  if (tallies[check].records > 0) return recordsWith([&](const Finding& finding) { return finding.check == check; });
  RecordSet records;
  for (const Outline::Entry& each : outline.causes) {
    if (each.cause->check == check) records.insert(each.cause->records);
  }
  return records;
}

std::optional<ImageFacts> Findings::imageOf(RecordId record) const {
  const AuditChunkPtr chunk = chunks[source->dataset().index.chunkOf(record)];
  return chunk && !chunk->images.empty() ? std::optional(chunk->images[record - chunk->recordAt(0)]) : std::nullopt;
}

std::vector<RecordId> Findings::lookalikesOf(RecordId record) const {
  const std::vector<std::uint32_t>& groups = survey->sameLook;
  if (groups.empty() || groups[record.value] == ImageGroups::kAlone) return {record};
  std::vector<RecordId> members;
  for (RecordId id(groups[record.value]); id.value < groups.size(); ++id) {
    if (groups[id.value] == groups[record.value]) members.push_back(id);
  }
  return members;
}

Tallies Findings::tally(const RecordSet* only) const {
  Tallies counts{};
  countFindings(*this, only, [&](const Finding&) -> Tallies& { return counts; });
  for (const GeneralFinding& finding : survey->general) {
    CheckTally& count = counts[finding.check];
    ++(isDismissed(finding) ? count.dismissed : count.findings);
    count.general += isDismissed(finding) ? 0 : 1;
    count.mild += finding.isMild && !isDismissed(finding) ? 1 : 0;
  }
  return counts;
}

Outline Findings::outlineOf(const RecordSet* only) const {
  Outline made{.rest = only ? tally(only) : tallies};
  for (const CausePtr& cause : survey->norms.causes) {
    made.rest[cause->check] = {};
    if (!isDismissed(*cause)) made.causes.push_back({cause});
  }
  if (made.causes.empty()) return made;
  Tallies unexplained{};
  countFindings(*this, only, [&](const Finding& finding) -> Tallies& {
    const auto entry =
        std::ranges::find(made.causes, causeOf(finding), [](const auto& each) { return each.cause.get(); });
    return entry == made.causes.end() ? unexplained : entry->symptoms;
  });
  for (const Outline::Entry& entry : made.causes) {
    for (const Check check : entry.cause->symptoms) {
      for (const auto count : {&CheckTally::findings, &CheckTally::records, &CheckTally::mild})
        made.rest[check].*count -= entry.symptoms[check].*count;
    }
  }
  return made;
}

FindingWriter::FindingWriter(const Findings& findings, const RecordSource& source)
    : findings_(findings),
      source_(source),
      rules_(source.schema() == findings.rules->schema ? findings.rules
                                                       : AuditRules::of(source, findings.rules->settings)) {}

std::vector<WordedFinding> FindingWriter::write(const Record& record) {
  if (record.dropped) return {};
  const AuditRules& rules = rules_->forShard(record.place.shard);
  if (!checked_ || &checked_->rules != &rules) checked_.emplace(rules, source_.dataset(), CheckedRecord::Words::Wanted);
  const std::optional<ImageFacts> known = findings_.imageOf(record.id);
  checked_->load(record, known ? readImageFacts(record, source_, rules, *known) : ImageFacts());
  checked_->runAll();
  std::vector<WordedFinding> worded;
  for (std::size_t i = 0; i < checked_->findings.size(); ++i)
    worded.push_back({checked_->findings[i], std::move(checked_->messages[i])});
  for (const Finding& finding : findingsIn(findings_.survey->findings, {record.id, record.id + 1})) {
    std::string message = findings_.survey->wording[finding.check](*checked_, finding);
    if (!message.empty()) worded.push_back({finding, std::move(message)});
  }
  std::ranges::stable_sort(
      worded, {}, [](const WordedFinding& each) { return std::pair(each.finding.severity(), each.finding.check); });
  return worded;
}

}  // namespace rl
