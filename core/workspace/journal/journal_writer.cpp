#include <nlohmann/json.hpp>

#include "core/container/tfrecord/framing.h"
#include "core/edit/recipe/edit_json.h"
#include "core/workspace/file_content.h"
#include "core/workspace/journal/journal_format.h"
#include "core/workspace/workspace_file.h"

namespace rl::journal {
namespace {

const RecordRefs kByNumber(std::numeric_limits<std::uint32_t>::max());

Json headerToJson(const Header& header, const EditedDataset& source) {
  Json json = {{"version", kVersion}, {"generation", header.generation}, {"files", Json::array()}};
  for (const File& file : header.files) {
    json["files"].push_back({{"content", file.content},
                             {"export", file.exportMark},
                             {"twin", file.twin},
                             {"offset", file.start.value},
                             {"modified", file.modified},
                             {"records", file.part.records.end - file.part.records.first},
                             {"path", bytesToJson(file.path.text(), true)},
                             {"file", bytesToJson(file.part.file, true)},
                             {"split", bytesToJson(file.part.split, true)}});
  }
  writeOrigin(json, source);
  return json;
}

Json entryOfStep(const History& history, std::size_t index, const RenumberingCount& renumberings) {
  Edit edit = history.steps[index]->edit;
  const Layouts& start = history.source->startSchema()->layouts;
  const Layouts& shown = index == 0 ? start : history.steps[index - 1]->after->layouts;
  if (!edit.layout && shown != start) {
    const EditedDatasetPtr withAllAdded = history.source->withSteps(std::span(history.steps).first(index));
    const Dataset& dataset = withAllAdded->dataset();
    std::vector<RecordSet::Run> files;
    for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard)
      files.push_back(dataset.index.recordsOfShard(shard));
    noteLayouts(edit, shown, files);
  }
  Json entry = {{"do", editToJson(edit, kByNumber)},
                {"at", index},
                {"stamp", edit.stamp},
                {"renumberings", renumberings.before(edit)}};
  if (const DatasetPtr& before = history.steps[index]->grownFrom) entry["first_added"] = before->index.size();
  return entry;
}

}  // namespace

std::vector<File> filesOf(const Dataset& dataset) {
  std::vector<File> files;
  std::map<Location, std::string> marks;
  for (std::size_t i = 0; i < dataset.shards.size(); ++i) {
    const Shard& shard = dataset.shards[i];
    const RecordSet::Run records = dataset.index.recordsOfShard(i);
    const auto [mark, fresh] = marks.try_emplace((dataset.root / shard.name).parent());
    if (fresh) mark->second = exportMarkOf(mark->first);
    files.push_back({.content = contentOf(dataset, i),
                     .exportMark = mark->second,
                     .path = resolvedPath(shard.path),
                     .start = shard.start,
                     .modified = statusOf(shard.path).modified,
                     .part = {records, records.first, shard.name, shard.split}});
  }
  return files;
}

void RenumberingCount::add(const Edit& edit) {
  if (!edit.traits().renumbersObjects) return;
  const auto record = edit.onlyRecord();
  ++(record ? ofOneRecord_[*record] : ofSeveralRecords_);
  ++all_;
}

std::int64_t RenumberingCount::before(const Edit& edit) const {
  const auto record = edit.onlyRecord();
  if (!record) return all_;
  const auto own = ofOneRecord_.find(*record);
  return ofSeveralRecords_ + (own == ofOneRecord_.end() ? 0 : own->second);
}

Json stepEntry(const History& history) {
  RenumberingCount renumberings;
  for (std::size_t i = 0; i + 1 < history.steps.size(); ++i) renumberings.add(history.steps[i]->edit);
  return entryOfStep(history, history.steps.size() - 1, renumberings);
}

Json positionEntry(std::size_t position) {
  return {{"go_to", position}};
}

Json markEntry(const RecordSet& records, bool asReviewed) {
  return {{asReviewed ? "mark" : "unmark", kByNumber.toJson(records)}};
}

Json colourEntry(const std::string& title, std::uint32_t colour) {
  return {{"colour", colourToJson(title, colour)}};
}

Json classRanksEntry(const ClassRanks& ranks) {
  return {{"class_order", classRanksToJson(ranks)}};
}

Json dismissalEntry(const Dismissal& dismissal, bool dismissed) {
  return {{dismissed ? "dismiss" : "undismiss", dismissalToJson(dismissal, kByNumber)}};
}

Json keptEntry(std::span<const Kept> answers, bool asKept) {
  return {{asKept ? "keep" : "unkeep", keptToJson(answers, kByNumber)}};
}

Json notesEntry(const Notes& gone, const Notes& added) {
  return {{"unnote", notesToJson(gone, kByNumber)}, {"note", notesToJson(added, kByNumber)}};
}

Json predictionsEntry(std::span<const Location> paths) {
  Json json = Json::array();
  for (const Location& path : paths) json.push_back(bytesToJson(path.text(), true));
  return {{"predictions", std::move(json)}};
}

Json auditEntry(const AuditSettings& settings) {
  return {{"audit", auditSettingsToJson(settings)}};
}

std::string lengthRecord(std::size_t length) {
  return framed(fmt::format("{{\"length\": {:20}}}", length)).value();
}

Result<Serialized> serialize(const Header& header, const History& history) {
  Serialized journal;
  const auto add = [&](std::string_view payload) {
    return framed(payload).map([&](const std::string& record) { journal.bytes += record; });
  };
  RL_TRY(add(dumpJson(headerToJson(header, *history.source))));
  journal.lengthAt = journal.bytes.size();
  journal.bytes += lengthRecord(0);
  for (std::size_t shard = 0; shard < header.files.size(); ++shard)
    RL_TRY(add(std::string(kChecksumsPrefix) + checksumsOf(history.source->dataset(), shard)));

  std::vector<Json> entries;
  RenumberingCount renumberings;
  for (std::size_t i = 0; i < history.steps.size(); ++i) {
    entries.push_back(entryOfStep(history, i, renumberings));
    renumberings.add(history.steps[i]->edit);
  }
  if (history.position() != history.steps.size()) entries.push_back(positionEntry(history.position()));
  if (!history.reviewed->empty()) entries.push_back(markEntry(*history.reviewed, true));
  for (const auto& [title, colour] : history.colours) entries.push_back(colourEntry(title, colour));
  for (const Dismissal& each : listDismissals(*history.dismissals)) entries.push_back(dismissalEntry(each, true));
  if (!history.kept->empty()) entries.push_back(keptEntry(*history.kept, true));
  if (!history.notes->empty()) entries.push_back(notesEntry({}, *history.notes));
  if (!history.predictions.empty()) entries.push_back(predictionsEntry(history.predictions));
  if (history.audit != AuditSettings()) entries.push_back(auditEntry(history.audit));
  if (!history.classRanks->empty()) entries.insert(entries.begin(), classRanksEntry(*history.classRanks));
  for (const Json& entry : entries) RL_TRY(add(dumpJson(entry)));

  const std::string length = lengthRecord(journal.bytes.size());
  journal.bytes.replace(journal.lengthAt, length.size(), length);
  return journal;
}

}  // namespace rl::journal
