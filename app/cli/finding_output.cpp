#include "app/cli/finding_output.h"

#include <fmt/ranges.h>

#include "core/dataset/parts/shared_pass.h"
#include "core/edit/fixes/fix.h"

namespace rl::cli {
namespace {

constexpr std::size_t kFindingsShown = 20;

std::string fixAdvice(const CheckInfo& info, const Norms& norms) {
  const auto names = listOf(fixesOffered(info.check, norms), [](Fix fix) { return infoOf(fix).name; });
  return names.empty() ? "" : fmt::format("; export --fix {}={}", info.name, join(names, "|"));
}

/// "object-detection-api and tfds"
std::string profilesOf(const AuditRules& rules) {
  std::set<std::string> others;
  for (const AuditRules& other : rules.ofOtherLayouts) {
    if (other.profile != rules.profile) others.insert(fmt::format(" and {}", kProfileNames[other.profile]));
  }
  return fmt::format("{}{}", kProfileNames[rules.profile], fmt::join(others, ""));
}

void printCause(Console& console, const Outline::Entry& entry) {
  const Cause& cause = *entry.cause;
  const CheckInfo& info = infoOf(cause.check);
  console.print("{} {}, in {}{}", kSeverityNames[info.severity], info.name, countOf(cause.records.size(), "record"),
                cause.fix() ? fmt::format("; export --fix {}", *cause.fix()) : "");
  console.print("  cause:     {}", cause.message);
  console.print("  evidence:  {}", cause.evidence);
  console.print("  look for:  {}", cause.line);
  if (const std::string symptoms = entry.describeSymptoms(); !symptoms.empty())
    console.print("  explains:  {}", symptoms);
  console.print("");
}

Json causeToJson(const Outline::Entry& entry) {
  const Cause& cause = *entry.cause;
  Json json = {{"cause", infoOf(cause.check).name},
               {"message", cause.message},
               {"records", cause.records.size()},
               {"fix", cause.fix() ? Json(*cause.fix()) : Json()},
               {"severity", kSeverityNames[infoOf(cause.check).severity]},
               {"evidence", cause.evidence},
               {"line", cause.line},
               {"symptoms", Json::array()}};
  for (const Check check : checksFound(entry.symptoms))
    json["symptoms"].push_back({{"check", infoOf(check).name}, {"findings", entry.symptoms[check].findings}});
  return json;
}

/// Those of the finding's record and of its box, if there are any.
std::string remarksAsFields(const Notes& notes, const Finding& finding) {
  Remarks remarks = remarksOn(notes, finding.record);
  if (const auto object = finding.object()) {
    Remarks own = remarksOn(notes, finding.record, static_cast<std::uint32_t>(*object));
    std::ranges::move(own.tags, std::back_inserter(remarks.tags));
    if (!own.text.empty()) remarks.text = own.text;
  }
  if (remarks.empty()) return "";
  return fmt::format(R"(,"tags":{},"note":{})", dumpJson(remarks.tags), dumpJson(orNull(remarks.text)));
}

/// Each line starts with a comma. They are put together by hand, as a JSON tree for each would take most of the time.
std::string linesOfChunk(const Findings& findings, std::size_t chunk, RecordReader& reader, const RecordSet* only,
                         const Notes& notes) {
  const Dataset& dataset = findings.source->dataset();
  const std::string file = dumpJson(dataset.shards[dataset.index.chunk(chunk).shard].path.text());
  const auto numberOrNull = [](auto number) { return number ? std::to_string(*number) : "null"; };
  FindingWriter writer(findings, *findings.source);
  std::string lines;
  std::optional<RecordId> last;
  for (const Finding& next : findings.within(dataset.index.recordsOfChunk(chunk))) {
    if (std::exchange(last, next.record) == next.record || (only && !only->contains(next.record))) continue;
    const Record& record = reader.read(next.record, Payloads::Check);
    for (const auto& [finding, message] : writer.write(record)) {
      if (findings.isDismissed(finding)) continue;
      const bool lost = finding.check == Check::RecordCorrupt;
      fmt::format_to(
          std::back_inserter(lines),
          ",\n"
          R"({{"check":"{}","severity":"{}","message":{},"file":{},"offset":{},"record":{},"object":{},"related":{},"bytes_lost":{}{}}})",
          infoOf(finding.check).name, kSeverityNames[finding.severity()], dumpJson(message), file,
          record.place.key.value, record.id.value, numberOrNull(finding.object()),
          numberOrNull(finding.related() ? std::optional(finding.subject) : std::nullopt),
          numberOrNull(lost ? std::optional(dataset.bytesOf(record.id)) : std::nullopt),
          remarksAsFields(notes, finding));
    }
  }
  return lines;
}

/// Puts the lines of the chunks from `first` on into `lines`.
Result<> wordChunks(const Findings& findings, std::size_t first, std::span<std::string> lines, const RecordSet* only,
                    const Notes& notes, Job& job) {
  return runInParallel(job, lines.size(), [&](std::size_t i) -> Result<> {
    const auto reader = findings.source->reader();
    lines[i] = linesOfChunk(findings, first + i, *reader, only, notes);
    return reader->status();
  });
}

/// Wording reads each record that has a finding, so that is divided too. False if the findings are of no Division.
Result<bool> printSharedFindings(Console& console, const Findings& findings, const RecordSet* only,
                                 const Notes& notes) {
  Division* division = findings.chunks.division(*findings.source);
  if (!division) return false;
  const Dataset& dataset = findings.source->dataset();
  const RecordSet flagged = findings.recordsWith([](const Finding&) { return true; });
  Round round{.work = "words",
              .terms = packed(findings.chunks.terms(), findings.source->identity(), flagged,
                              only ? std::optional(*only) : std::nullopt),
              .weights = std::vector<std::uint64_t>(findings.chunks.size())};
  for (const RecordId id : flagged.toVector()) round.weights[dataset.index.chunkOf(id)] += dataset.bytesOf(id);
  round.make = [&](std::size_t first, std::size_t end) {
    std::vector<std::string> lines(end - first);
    return wordChunks(findings, first, lines, only, notes, console.job()).map([&] { return std::move(lines); });
  };
  std::vector<std::string> all(findings.chunks.size());
  round.take = [&](std::size_t chunk, std::string_view lines) {
    all[chunk] = lines;
    return Result<>();
  };
  RL_ASSIGN(const bool isShared, division->share(dataset, round, console.job()));
  for (std::string& lines : all) console.printItems(std::exchange(lines, {}));
  return isShared;
}

Result<> printAllFindings(Console& console, const Findings& findings, const RecordSet* only, const Notes& notes) {
  for (const GeneralFinding& each : findings.survey->general) {
    if (findings.isDismissed(each)) continue;
    const CheckInfo& info = infoOf(each.check);
    console.printItems(
        ",\n" + dumpJson(findingToJson(info.name, each.severity(), each.message, each.file, each.key, each.bytesLost)));
  }
  RL_ASSIGN(const bool isShared, printSharedFindings(console, findings, only, notes));
  std::vector<std::string> batch(std::size_t{console.job().threads()} * 2);
  for (std::size_t start = 0; start < findings.chunks.size() && !isShared; start += batch.size()) {
    const auto own = std::span(batch).first(std::min(batch.size(), findings.chunks.size() - start));
    RL_TRY(wordChunks(findings, start, own, only, notes, console.job()));
    for (const std::string& lines : own) console.printItems(lines);
  }
  return findings.source->dataset().checkUnchanged();
}

}  // namespace

void printFindings(Console& console, const Findings& findings, const Tallies& tallies, const RecordSet* only) {
  const Dataset& dataset = findings.source->dataset();
  const auto samples = sampleFindings(findings, only, kFindingsShown);
  const Outline outline = only ? findings.outlineOf(only) : findings.outline;
  for (const Outline::Entry& entry : outline.causes) printCause(console, entry);
  for (const Check check : checksFound(outline.rest)) {
    const CheckInfo& info = infoOf(check);
    const CheckTally& tally = outline.rest[check];
    console.print("{} {}: {}{}{}", kSeverityNames[severityOf(check, outline.rest)], info.name,
                  formatCount(tally.findings),
                  tally.records > 0 && tally.records != tally.findings ? " in " + countOf(tally.records, "record") : "",
                  fixAdvice(info, findings.survey->norms));
    std::uint64_t shown = samples[check].size();
    for (const GeneralFinding& each : findings.survey->general) {
      if (each.check == check && !findings.isDismissed(each) && shown++ < kFindingsShown)
        console.print("  " + each.message);
    }
    for (const auto& [finding, message] : samples[check]) {
      const Location& file = dataset.shards[dataset.index.place(finding.record).shard].name;
      console.print("  {}, record {}: {}", displayPath(file), finding.record.value, message);
    }
    if (tally.findings > kFindingsShown) console.print("  and {} more", formatCount(tally.findings - kFindingsShown));
    console.print("");
  }
  std::uint64_t dismissed = 0;
  for (const CheckTally& tally : tallies) dismissed += tally.dismissed;
  console.print("{}, {} and {} in {}, checked for {}{}{}", countOf(countOf(tallies, Severity::Error), "error"),
                countOf(countOf(tallies, Severity::Warning), "warning"),
                countOf(countOf(tallies, Severity::Note), "note"),
                countOf(only ? only->size() : dataset.index.size(), "record"), profilesOf(*findings.rules),
                findings.finished == AuditDepth::Images ? "" : " without decoding images",
                dismissed > 0 ? fmt::format("; {} dismissed", formatCount(dismissed)) : "");
}

Json talliesToJson(const Findings& findings, const Tallies& tallies, const RecordSet* only) {
  Json head = {{"records", only ? only->size() : findings.source->dataset().index.size()},
               {"profile", kProfileNames[findings.rules->profile]},
               {"quick", findings.finished != AuditDepth::Images},
               {"errors", countOf(tallies, Severity::Error)},
               {"warnings", countOf(tallies, Severity::Warning)},
               {"notes", countOf(tallies, Severity::Note)},
               {"causes", Json::array()},
               {"checks", Json::array()}};
  const Outline outline = only ? findings.outlineOf(only) : findings.outline;
  for (const Outline::Entry& entry : outline.causes) head["causes"].push_back(causeToJson(entry));
  for (const CheckInfo& each : allChecks()) {
    const CheckTally& tally = tallies[each.check];
    if (tally.findings + tally.dismissed == 0) continue;
    head["checks"].push_back({{"check", each.name},
                              {"findings", tally.findings},
                              {"records", tally.records},
                              {"dismissed", tally.dismissed}});
  }
  return head;
}

Result<> streamFindings(Console& console, const Json& head, std::span<const Json> leading, const Findings* audit,
                        const RecordSet* only, const Notes& notes) {
  return console.printList(head, "findings", [&] {
    for (const Json& each : leading) console.printItems(",\n" + dumpJson(each));
    return audit ? printAllFindings(console, *audit, only, notes) : Result<>();
  });
}

}  // namespace rl::cli
