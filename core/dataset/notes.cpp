#include "core/dataset/notes.h"

namespace rl {

void addNotes(Notes& notes, const Notes& more) {
  for (const auto& [note, records] : more) {
    if (!records.empty()) notes[note].insert(records);
  }
}

void removeNotes(Notes& notes, const Notes& gone) {
  for (const auto& [note, records] : gone) {
    const auto known = notes.find(note);
    if (known == notes.end()) continue;
    known->second.erase(records);
    if (known->second.empty()) notes.erase(known);
  }
}

std::string Remarks::describe() const {
  return join(tags, ", ") + (tags.empty() || text.empty() ? "" : " · ") + text;
}

Remarks remarksOn(const Notes& notes, RecordId record, std::optional<std::uint32_t> object) {
  Remarks remarks;
  for (const auto& [note, records] : notes) {
    if (note.object != object || !records.contains(record)) continue;
    note.kind == Note::Kind::Tag ? remarks.tags.push_back(note.text) : void(remarks.text = note.text);
  }
  return remarks;
}

Result<NoteChange> planNotes(const Annotating& request, const Notes& notes, const RecordSource& source) {
  std::map<std::optional<std::uint32_t>, RecordSet> owners;
  if (request.objects.empty()) owners[std::nullopt] = request.records;
  const auto reader = source.reader();
  for (const auto& [record, object] : request.objects)
    owners[reader->read(record, Payloads::Trust).objectIds[object]].insert(record);
  RL_TRY(reader->status());

  NoteChange change;
  for (const auto& [object, records] : owners) {
    for (const std::string& tag : request.shown.tags) change.gone[{Note::Kind::Tag, tag, object}] = records;
    for (const std::string& tag : request.typed.tags) change.added[{Note::Kind::Tag, tag, object}] = records;
    if (request.typed.text == request.shown.text) continue;
    for (const auto& [note, theirs] : notes) {
      if (note.kind == Note::Kind::Text && note.object == object)
        addNotes(change.gone, {{note, theirs.within(records)}});
    }
    if (!request.typed.text.empty()) change.added[{Note::Kind::Text, request.typed.text, object}] = records;
  }
  return change;
}

Result<Notes> numberObjects(const Notes& notes, const RecordSource& source) {
  Notes numbered;
  std::map<RecordId, std::vector<const Note*>> onObjects;
  for (const auto& [note, records] : notes) {
    if (!note.object) numbered[note] = records;
    for (const RecordId id : note.object ? records.toVector() : std::vector<RecordId>()) onObjects[id].push_back(&note);
  }
  const auto reader = source.reader();
  AnnotationReader annotations;
  for (const auto& [id, own] : onObjects) {
    const Record& record = reader->read(id, Payloads::Trust);
    const std::size_t count = annotations.read(record.example, source.layoutOf(record), {}).objects.size();
    for (std::uint32_t number = 0; number < count; ++number) {
      for (const Note* note : own) {
        if (note->object == record.objectIds[number]) numbered[{note->kind, note->text, number}].insert(id);
      }
    }
  }
  return reader->status().map([&] { return std::move(numbered); });
}

std::map<std::string, RecordSet> recordsByTag(const Notes& notes) {
  std::map<std::string, RecordSet> tagged;
  for (const auto& [note, records] : notes) {
    if (note.kind == Note::Kind::Tag) tagged[note.text].insert(records);
  }
  return tagged;
}

}  // namespace rl
