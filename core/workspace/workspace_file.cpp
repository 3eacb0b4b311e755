#include "core/workspace/workspace_file.h"

#include <charconv>

#include <nlohmann/json.hpp>

#include "core/dataset/added_files.h"
#include "core/dataset/label_source.h"
#include "core/edit/recipe/recipe.h"
#include "core/io/output_file.h"
#include "core/workspace/file_content.h"

namespace rl {
namespace {

constexpr std::int64_t kWorkspaceVersion = 5;

/// A place that a workspace in `folder` names. It is relative, unless it lies on another storage.
Location placeNamedIn(const Location& folder, const Location& named) {
  return named.isRemote() || named.text().starts_with('/') ? named : folder / named;
}

Result<Json> readWorkspaceJson(const Location& path) {
  RL_ASSIGN(const std::string text, readTextFile(path));
  auto json = parseJson(text);
  if (json && !json->contains("workspace"))
    json = fail("{}", json->contains("steps") ? "this is a recipe, not a workspace" : "this is not a workspace");
  if (!json) return failIn(displayPath(path), json.error());
  return json;
}

/// The open records that are in the files that a workspace lists. Version 1 gives only their names.
Result<ScopePtr> scopeOfWorkspace(const Json& workspace, const Dataset& dataset) {
  std::multimap<std::string, std::size_t> unclaimed;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard)
    unclaimed.emplace(contentOf(dataset, shard), shard);
  std::vector<Scope::Part> parts;
  RecordId next;
  for (const Json* element : JsonFields(workspace).elements("files")) {
    JsonFields file(*element);
    const Location name = file.requiredBytes("file");
    const auto isNamesake = [&](const auto& each) {
      return dataset.shards[each.second].name.filename() == name.filename();
    };
    const auto content = file.bytes("content");
    const auto [first, end] = content ? unclaimed.equal_range(*content) : std::pair(unclaimed.begin(), unclaimed.end());
    auto found = std::find_if(first, end, isNamesake);
    if (found == end && content) found = first;
    std::int64_t count = file.integer("records").value_or(0);
    if (found != end) {
      const Shard& shard = dataset.shards[found->second];
      const RecordSet::Run records = dataset.index.recordsOfShard(found->second);
      parts.push_back({records, next, name, file.bytes("split").value_or(shard.split)});
      count = records.end - records.first;
      unclaimed.erase(found);
    } else if (std::ranges::count(dataset.shards, name, &Shard::name) > 0) {
      return fail("it was made on other data: {} has changed since", displayPath(name));
    }
    next = next + count;
  }
  if (parts.empty()) return fail("it was made on other data: none of its files is in this dataset");
  return std::make_shared<const Scope>(std::move(parts));
}

Result<LoadedHistory> historyFromJson(const Json& json, const Location& path, const DatasetPtr& dataset, Job& job) {
  const Location folder = resolvedPath(path.parent());
  LoadedHistory loaded;
  History& history = loaded.history;
  JsonFields fields(json);
  fields.requireVersion(kWorkspaceVersion);
  fields.find("workspace");
  Recipe recipe = readRecipeFields(fields, path, *dataset);
  const RecordRefs refs(recipe.grown ? *recipe.grown : *dataset);
  if (const Json* notes = fields.find("notes"))
    history.changeNotes({}, fields.take("notes", notesFromJson(*notes, refs)).value_or(Notes()));
  for (const Json* colour : fields.elements("colours")) RL_TRY(readColour(*colour, history));
  for (const Json* element : fields.elements("dismissed")) {
    RL_ASSIGN(const ReadDismissal read, dismissalFromJson(*element, refs));
    if (read.firstMiss) return failIn("a dismissed finding", *read.firstMiss);
    history.dismiss(read.dismissal, true);
  }
  if (const Json* audit = fields.find("audit"))
    history.audit = fields.take("audit", auditSettingsFromJson(*audit)).value_or(AuditSettings());
  if (const Json* ranks = fields.find("class_order")) RL_TRY(readClassRanks(*ranks, history));
  if (const Json* kept = fields.find("kept"))
    history.keep(fields.take("kept", keptFromJson(*kept, refs)).value_or(std::vector<Kept>()), true);
  for (const std::string& each : fields.strings("predictions"))
    history.listPredictions(resolvedPath(placeNamedIn(folder, each)), true);
  const Json* reviewed = fields.find("reviewed");
  RL_TRY(fields.finish());
  if (recipe.origin.fingerprint != dataset->fingerprint()) {
    RL_ASSIGN(const ScopePtr scope, scopeOfWorkspace(json["workspace"], *dataset));
    std::vector<Scope::Part> parts = scope->parts();
    ScopePtr soFar = scope;
    for (std::size_t nextAdded = dataset->shards.size(); Edit & edit : recipe.edits) {
      if (!edit.scope && !edit.records) edit.scope = soFar;
      if (!edit.traits().addsRecords) continue;
      parts.push_back(Scope(*recipe.grown).partOf(recipe.grown->index.recordsOfShard(nextAdded++).first));
      soFar = std::make_shared<const Scope>(parts);
    }
    if (scope->records().size() < dataset->index.size())
      loaded.warnings.push_back(
          fmt::format("the workspace's edits reach only {}, which it was saved from", scope->describe()));
  }
  if (reviewed) {
    RL_ASSIGN(const FoundRecords found, refs.find(*reviewed));
    if (found.firstMiss) return failIn("a review mark", *found.firstMiss);
    history.mark(found.records, true);
  }
  EditResolver resolver({dataset, recipe.origin.schemaFor(*dataset, loaded.warnings), {}}, history.judgements(),
                        nullptr, job);
  RL_TRY(resolver.addAll(std::move(recipe.edits)));
  history.adopt(resolver.result());
  return loaded;
}

Json historyToJson(const History& history) {
  const Dataset& dataset = history.source->dataset();
  Json json = recipeToJson(*history.source);
  json["version"] = kWorkspaceVersion;
  json["reviewed"] = RecordRefs(dataset).toJson(*history.reviewed);
  json["colours"] = Json::array();
  for (const auto& [title, colour] : history.colours) json["colours"].push_back(colourToJson(title, colour));
  json["audit"] = auditSettingsToJson(history.audit);
  json["kept"] = keptToJson(*history.kept, dataset);
  json["notes"] = notesToJson(*history.notes, dataset);
  json["dismissed"] = Json::array();
  for (const Dismissal& each : listDismissals(*history.dismissals))
    json["dismissed"].push_back(dismissalToJson(each, dataset));
  return json;
}

}  // namespace

Json dismissalToJson(const Dismissal& dismissal, const RecordRefs& refs) {
  Json json = {{"check", infoOf(dismissal.check).name},
               {"records", refs.toJson(dismissal.records)},
               {"subjects", Json::array()}};
  for (const std::string& subject : dismissal.subjects) json["subjects"].push_back(bytesToJson(subject, true));
  return json;
}

Result<ReadDismissal> dismissalFromJson(const Json& json, const RecordRefs& refs) {
  JsonFields fields(json);
  const std::string name = fields.requiredBytes("check");
  const std::vector<std::string> subjects = fields.strings("subjects");
  const Json* records = fields.find("records");
  RL_TRY(fields.finish());
  RL_ASSIGN(const Check check, parseCheck(name));
  RL_ASSIGN(FoundRecords found, records ? refs.find(*records) : FoundRecords());
  return ReadDismissal{{check, std::move(found.records), {subjects.begin(), subjects.end()}}, found.firstMiss};
}

std::vector<Dismissal> listDismissals(const Dismissals& dismissals) {
  std::vector<Dismissal> list;
  for (const CheckInfo& each : allChecks()) {
    if (!dismissals.records[each.check].empty() || !dismissals.subjects[each.check].empty())
      list.push_back({each.check, dismissals.records[each.check], dismissals.subjects[each.check]});
  }
  return list;
}

Json keptToJson(std::span<const Kept> answers, const RecordRefs& refs) {
  Json json = Json::array();
  for (const auto& [record, box, label] : answers) {
    json.push_back(
        {{"records", refs.toJson(RecordSet(record))},
         {"box", {floatToJson(box.xmin), floatToJson(box.ymin), floatToJson(box.xmax), floatToJson(box.ymax)}},
         {"label", label ? bytesToJson(*label, true) : Json()}});
  }
  return json;
}

Result<std::vector<Kept>> keptFromJson(const Json& json, const RecordRefs& refs) {
  if (!json.is_array()) return fail("expected a list in square brackets");
  std::vector<Kept> answers;
  for (const Json& element : json) {
    JsonFields fields(element);
    fields.requirePresent("records");
    const Json* records = fields.find("records");
    const std::optional<std::string> label = fields.bytes("label");
    std::vector<float> sides;
    for (const Json* side : fields.elements("box"))
      sides.push_back(fields.take("box", floatFromJson(*side)).value_or(0));
    if (sides.size() != 4) fields.reject("\"box\": expected four numbers");
    RL_TRY(fields.finish());
    RL_ASSIGN(const FoundRecords found, refs.find(*records));
    if (found.firstMiss) return Failure(*found.firstMiss);
    if (found.records.size() != 1) return fail("\"records\": expected one record");
    answers.push_back({found.records.runs().front().first, {sides[0], sides[1], sides[2], sides[3]}, label});
  }
  return answers;
}

Json notesToJson(const Notes& notes, const RecordRefs& refs) {
  Json json = Json::array();
  for (const auto& [note, records] : notes) {
    Json& entry = json.emplace_back(Json{{note.kind == Note::Kind::Tag ? "tag" : "text", bytesToJson(note.text, true)},
                                         {"records", refs.toJson(records)}});
    if (note.object) entry["object"] = *note.object;
  }
  return json;
}

Result<Notes> notesFromJson(const Json& json, const RecordRefs& refs) {
  if (!json.is_array()) return fail("expected a list in square brackets");
  Notes notes;
  for (const Json& element : json) {
    JsonFields fields(element);
    const auto tag = fields.bytes("tag");
    Note note{tag ? Note::Kind::Tag : Note::Kind::Text, tag ? *tag : fields.requiredBytes("text")};
    if (const auto object = fields.integer("object")) note.object = static_cast<std::uint32_t>(*object);
    fields.requirePresent("records");
    const Json* records = fields.find("records");
    RL_TRY(fields.finish());
    RL_ASSIGN(const FoundRecords found, refs.find(*records));
    if (found.firstMiss) return Failure(*found.firstMiss);
    addNotes(notes, {{std::move(note), found.records}});
  }
  return notes;
}

Json colourToJson(const std::string& title, std::uint32_t colour) {
  return {{"name", bytesToJson(title, true)}, {"colour", fmt::format("#{:06x}", colour & 0xffffff)}};
}

Result<> readColour(const Json& json, History& history) {
  JsonFields fields(json);
  const std::string title = fields.requiredBytes("name");
  const std::string text = fields.requiredBytes("colour");
  RL_TRY(fields.finish());
  if (text.size() != 7 || std::from_chars(&text[1], &text[7], history.colours[title], 16).ptr != &text[7]) {
    return fail("\"{}\" is not a colour such as #4ade80", printable(text));
  }
  return {};
}

Json classRanksToJson(const ClassRanks& ranks) {
  Json json = Json::array();
  for (const auto& [title, rank] : ranks) json.push_back({{"name", bytesToJson(title, true)}, {"place", rank}});
  return json;
}

Result<> readClassRanks(const Json& json, History& history) {
  if (!json.is_array()) return fail("\"class_order\": expected a list in square brackets");
  auto ranks = std::make_shared<ClassRanks>();
  for (const Json& element : json) {
    JsonFields fields(element);
    const auto place = static_cast<std::uint32_t>(fields.integer("place").value_or(0));
    ranks->emplace(fields.requiredBytes("name"), place);
    RL_TRY(fields.finish());
  }
  history.classRanks = std::move(ranks);
  return {};
}

Result<> writeWorkspaceFile(const Location& path, const History& history) {
  const Dataset& dataset = *history.source->sources();
  RL_TRY(dataset.checkNotSource(path));
  RL_TRY(copyAddedFilesBeside(path, history.source->dataset()));
  Json files = Json::array();
  for (std::size_t i = 0; i < dataset.shards.size(); ++i) {
    const Shard& shard = dataset.shards[i];
    const RecordSet::Run records = dataset.index.recordsOfShard(i);
    files.push_back({{"file", bytesToJson(shard.name.text(), true)},
                     {"offset", shard.start.value},
                     {"content", contentOf(dataset, i)},
                     {"records", records.end - records.first},
                     {"split", bytesToJson(shard.split, true)}});
  }
  const Location root = dataset.root.relativeTo(resolvedPath(path.parent()));

  Json json = historyToJson(history);
  json["class_order"] = classRanksToJson(*history.classRanks);
  json["predictions"] = Json::array();
  for (const Location& each : history.predictions)
    json["predictions"].push_back(bytesToJson(each.relativeTo(resolvedPath(path.parent())).text(), true));
  json["workspace"] = {{"root", bytesToJson(root.text(), true)}, {"files", std::move(files)}};
  if (dataset.labels)
    json["workspace"]["labels"] = bytesToJson(dataset.labels->source.relativeTo(dataset.root).text(), true);
  return replaceFile(path, formatSavedJson(json));
}

bool savesAlike(const History& a, const History& b) {
  return historyToJson(a) == historyToJson(b);
}

Result<LoadedHistory> readWorkspaceFile(const Location& path, const DatasetPtr& dataset, Job& job) {
  RL_ASSIGN(const Json json, readWorkspaceJson(path));
  auto loaded = historyFromJson(json, path, dataset, job);
  if (!loaded) return failIn(displayPath(path), loaded.error());
  return loaded;
}

bool workspaceConcerns(const Location& path, const Dataset& dataset) {
  const Result<Json> json = readWorkspaceJson(path);
  return json && dataset.indexComplete && scopeOfWorkspace((*json)["workspace"], dataset);
}

Result<OpenOptions> datasetOfWorkspaceFile(const Location& path, const Location& movedTo) {
  RL_ASSIGN(const Json json, readWorkspaceJson(path));
  JsonFields fields(json["workspace"]);
  const Location root = movedTo.empty() ? placeNamedIn(path.parent(), fields.requiredBytes("root")) : movedTo;
  OpenOptions options;
  for (const Json* element : fields.elements("files")) {
    JsonFields file(*element);
    options.inputs.push_back(resolvedPath(root) / file.requiredBytes("file"));
    options.byteOffsets.push_back(file.integer("offset").value_or(0));
  }
  if (const auto labels = fields.bytes("labels")) options = {.inputs = {resolvedPath(root / *labels)}};
  if (options.inputs.empty() || !isPresent(options.inputs.front())) {
    return failAt(path, ErrorCode::NotFound, "its dataset is not in {}", displayPath(resolvedPath(root)));
  }
  return options;
}

}  // namespace rl
