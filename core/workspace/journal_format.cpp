#include "core/workspace/journal_format.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "core/edit/edit_json.h"
#include "core/edit/recipe.h"
#include "core/edit/record_refs.h"
#include "core/edit/resolve.h"
#include "core/workspace/dismissal_json.h"
#include "core/workspace/workspace_file.h"

namespace rl::journal {
namespace {

constexpr std::int64_t kJournalVersion = 1;

Json pathsToJson(const std::set<std::string>& paths) {
  Json json = Json::array();
  for (const std::string& path : paths) json.push_back(bytesToJson(path, true));
  return json;
}

struct Entries {
  std::vector<Json> entries;
  bool tornEnd = false;
  bool damaged = false;  // whole entries follow a bad one
};

Result<Entries> readEntries(const fs::path& path, std::size_t most, const Job& job) {
  RL_ASSIGN(auto file, MappedFile::open(path));
  const auto source = makeByteSource(std::move(file), Compression::None);
  const auto reader = source->reader();
  RecordScanner scanner(*source, ByteOffset(0), Payloads::Check, job);
  Entries read;
  while (const auto record = read.entries.size() < most ? scanner.next() : std::nullopt) {
    read.damaged = read.tornEnd || !scanner.takeDamage().empty();
    if (read.damaged) break;
    auto json =
        readFrame(*reader, record->offset).and_then([](const Frame& frame) { return parseJson(frame.payload()); });
    read.tornEnd = record->payloadFails || !json;
    if (!read.tornEnd) read.entries.push_back(std::move(*json));
  }
  if (job.stopRequested()) return cancelled();
  read.tornEnd = read.tornEnd || (!read.damaged && !scanner.takeDamage().empty());
  if (read.entries.empty()) return fail("{}: its header is damaged", displayPath(path));
  return read;
}

class Replayer {
 public:
  Replayer(const DatasetPtr& dataset, Job& job) : dataset_(dataset), fingerprint_(dataset->fingerprint()), job_(job) {}

  Result<Replay> run(const Entries& read) {
    RL_TRY(readHeader(read.entries.front()));
    for (const Json& entry : std::span(read.entries).subspan(1)) RL_TRY(readEntry(entry));
    RL_TRY(bindSteps());
    if (lostMarks_) problem("Some review marks or dismissals were on records that have changed, and no longer apply.");
    if (read.damaged) problem("The journal is damaged; the changes made after the damage could not be restored.");
    replay_.tornEnd = read.tornEnd;
    return std::move(replay_);
  }

 private:
  void problem(std::string text) {
    replay_.whole = false;
    replay_.restored.problems.push_back(std::move(text));
  }

  Result<> readHeader(const Json& header) {
    JsonFields fields(header);
    fields.requireVersion(kJournalVersion);
    fields.find("inputs");
    fields.find("files");
    origin_ = readOrigin(fields, *dataset_);
    RL_TRY(fields.finish());
    // Someone who mends a label map between two sittings means it, so the files win over the journal's copies of them.
    const auto nameOf = [&](const LabelMapPtr& map) { return dataset_->sidecarName(map->file().path); };
    if (origin_.labelMaps &&
        (origin_.labelMaps->maps.empty() ||
         std::ranges::equal(origin_.labelMaps->maps, dataset_->schema->labelMaps.maps, {}, nameOf, nameOf))) {
      origin_.labelMaps.reset();
    }
    return {};
  }

  Result<> readEntry(const Json& entry) {
    History& history = replay_.restored.history;
    JsonFields fields(entry);
    if (const Json* step = fields.find("do")) {
      steps_.resize(position_++);
      steps_.push_back(step);
    }
    if (const auto position = fields.integer("go_to"))
      position_ = std::min(static_cast<std::size_t>(*position), steps_.size());
    for (const bool asReviewed : {true, false}) {
      const Json* records = fields.find(asReviewed ? "mark" : "unmark");
      if (!records) continue;
      RL_ASSIGN(const FoundRecords found, findRecords(*records, *dataset_));
      lostMarks_ = lostMarks_ || found.firstMiss;
      history.mark(found.records, asReviewed);
    }
    for (const bool dismissed : {true, false}) {
      const Json* dismissal = fields.find(dismissed ? "dismiss" : "undismiss");
      if (!dismissal) continue;
      RL_ASSIGN(const ReadDismissal read, dismissalFromJson(*dismissal, *dataset_));
      lostMarks_ = lostMarks_ || read.firstMiss;
      history.dismiss(read.dismissal, dismissed);
    }
    if (const Json* audit = fields.find("audit")) {
      RL_ASSIGN(history.audit, auditSettingsFromJson(*audit));
    }
    if (const Json* colour = fields.find("colour")) RL_TRY(readColour(*colour, history));
    return fields.finish();
  }

  Result<> bindSteps() {
    constexpr std::size_t kMostNamed = 20;
    History& history = replay_.restored.history;
    EditResolver resolver({dataset_, origin_.schemaFor(*dataset_, replay_.restored.problems), {}}, history.judgements(),
                          nullptr, job_);
    std::size_t kept = 0;
    std::vector<std::string> lost;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const auto step = readStep(*steps_[i], origin_, fingerprint_, *dataset_).and_then([&](Edit edit) {
        return resolver.add(std::move(edit));
      });
      if (!step && step.error().cancelled) return cancelled();
      if (step && i < position_) ++kept;
      if (!step && lost.size() < kMostNamed) {
        lost.push_back(fmt::format("Edit {} ({}) does not apply: {}.", i + 1,
                                   printable(JsonFields(*steps_[i]).bytes("op").value_or("")), step.error().message));
      }
    }
    history.source = resolver.result();
    history.steps = history.source->steps();
    history.goTo(kept);
    if (origin_.fingerprint != fingerprint_ && position_ > 0) {
      problem(fmt::format("The files have changed since they were edited: {} of {} still {}.", formatCount(kept),
                          countOf(position_, "edit"), kept == 1 ? "applies" : "apply"));
    }
    for (std::string& text : lost) problem(std::move(text));
    return {};
  }

  const DatasetPtr& dataset_;
  std::string fingerprint_;
  Job& job_;
  Origin origin_;
  std::vector<const Json*> steps_;
  std::size_t position_ = 0;
  bool lostMarks_ = false;
  Replay replay_;
};

}  // namespace

Subject subjectOf(const Dataset& dataset) {
  Subject subject;
  for (const std::string& input : dataset.options.inputs) subject.inputs.insert(resolvedPath(input));
  for (const Shard& shard : dataset.shards) subject.files.insert(resolvedPath(shard.path));
  return subject;
}

Result<Subject> readSubject(const fs::path& path) {
  RL_ASSIGN(const Entries read, readEntries(path, 1, Job(1)));
  JsonFields fields(read.entries.front());
  const std::vector<std::string> inputs = fields.strings("inputs");
  const std::vector<std::string> files = fields.strings("files");
  return Subject{{inputs.begin(), inputs.end()}, {files.begin(), files.end()}};
}

Json stepEntry(const Step& step, const Dataset& dataset) {
  return {{"do", editToJson(step.edit, dataset)}};
}

Json positionEntry(std::size_t position) {
  return {{"go_to", position}};
}

Json markEntry(const RecordSet& records, bool asReviewed, const Dataset& dataset) {
  return {{asReviewed ? "mark" : "unmark", recordsToJson(records, dataset)}};
}

Json colourEntry(const std::string& title, std::uint32_t colour) {
  return {{"colour", colourToJson(title, colour)}};
}

Json dismissalEntry(const Dismissal& dismissal, bool dismissed, const Dataset& dataset) {
  return {{dismissed ? "dismiss" : "undismiss", dismissalToJson(dismissal, dataset)}};
}

Json auditEntry(const AuditSettings& settings) {
  return {{"audit", auditSettingsToJson(settings)}};
}

Result<std::string> serialize(const History& history) {
  const Dataset& dataset = history.source->dataset();
  const Subject subject = subjectOf(dataset);
  std::vector<Json> entries(1);
  entries[0] = {
      {"version", kJournalVersion}, {"inputs", pathsToJson(subject.inputs)}, {"files", pathsToJson(subject.files)}};
  writeOrigin(entries[0], *history.source);
  for (const StepPtr& step : history.steps) entries.push_back(stepEntry(*step, dataset));
  if (history.position() != history.steps.size()) entries.push_back(positionEntry(history.position()));
  if (!history.reviewed->empty()) entries.push_back(markEntry(*history.reviewed, true, dataset));
  for (const auto& [title, colour] : history.colours) entries.push_back(colourEntry(title, colour));
  for (const Dismissal& each : listDismissals(*history.dismissals))
    entries.push_back(dismissalEntry(each, true, dataset));
  if (history.audit != AuditSettings()) entries.push_back(auditEntry(history.audit));
  std::string bytes;
  for (const Json& entry : entries) {
    RL_ASSIGN(const std::string record, framed(dumpJson(entry)));
    bytes += record;
  }
  return bytes;
}

Result<Replay> replay(const fs::path& path, const DatasetPtr& dataset, Job& job) {
  RL_ASSIGN(const Entries read, readEntries(path, std::numeric_limits<std::size_t>::max(), job));
  auto replayed = Replayer(dataset, job).run(read);
  if (!replayed) return failIn(displayPath(path), replayed.error());
  return replayed;
}

}  // namespace rl::journal
