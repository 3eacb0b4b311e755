#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/dataset/record_source.h"

/// The tags and notes with which users say why. Like review marks, they change no record.
namespace rl {

struct Note {
  enum class Kind { Tag, Text };

  Kind kind = Kind::Tag;
  std::string text;
  std::optional<std::uint32_t> object;  ///< as ObjectIds gives it; nothing for the record itself

  auto operator<=>(const Note&) const = default;
};

/// The records that carry each, so that a tag on a million costs as little as one.
using Notes = std::map<Note, RecordSet>;

void addNotes(Notes& notes, const Notes& more);
void removeNotes(Notes& notes, const Notes& gone);

/// What one record or object carries.
struct Remarks {
  std::vector<std::string> tags;  ///< in order
  std::string text;

  bool empty() const { return tags.empty() && text.empty(); }
  /// "ask, blurry · is this a bishop?"
  std::string describe() const;
  bool operator==(const Remarks&) const = default;
};
Remarks remarksOn(const Notes& notes, RecordId record, std::optional<std::uint32_t> object = std::nullopt);

/// What the user has typed for some records, or for some of their objects, over what was shown.
struct Annotating {
  RecordSet records;
  std::vector<ObjectRef> objects;  ///< by their present numbers. If there are any, they are meant and not the records
  Remarks shown;
  Remarks typed;
};
struct NoteChange {
  Notes gone;
  Notes added;
};
/// All get the typed tags and lose those that were struck out. Their other tags stay, and so do their own notes unless
/// the note was changed.
Result<NoteChange> planNotes(const Annotating& request, const Notes& notes, const RecordSource& source);

/// The same notes with each object's present number in place of its id, and without those of deleted objects. It reads
/// only the records whose objects have notes.
Result<Notes> numberObjects(const Notes& notes, const RecordSource& source);

/// For each tag, the records that carry it themselves or on an object.
std::map<std::string, RecordSet> recordsByTag(const Notes& notes);

}  // namespace rl
