#pragma once

#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/edit/recipe/recipe.h"
#include "core/workspace/history.h"

/// A journal is a TFRecord file: a header, and then one entry for each change. docs/formats.md gives the format.
namespace rl::journal {

inline constexpr std::int64_t kVersion = 5;
inline constexpr std::string_view kChecksumsPrefix = "checksums\n";

/// One of the files that were open.
struct File {
  std::string content;
  std::string exportMark;
  std::int64_t twin = 0;      ///< tells files with the same content apart
  Location path;              ///< absolute
  RecordKey start;            ///< where reading began
  std::int64_t modified = 0;  ///< in nanoseconds; before version 3 it is unknown
  Scope::Part part;           ///< its records, name and split

  /// Equal for files that share a history, if their twins are equal too.
  std::string identity() const { return content + exportMark; }
};
/// With every twin at 0.
std::vector<File> filesOf(const Dataset& dataset);

struct Header {
  std::int64_t version = kVersion;
  std::int64_t generation = 0;  ///< greater than that of every journal that was there when this one was written
  std::vector<File> files;      ///< in version 1, only their paths
  std::string fingerprint;
};

// Writing.

struct Serialized {
  std::string bytes;
  std::size_t lengthAt = 0;  ///< where its lengthRecord() is
};
/// A whole journal that replays to `history`.
Result<Serialized> serialize(const Header& header, const History& history);
/// Says how long the journal is, so that a journal that was cut can be told from one whose last entry was never
/// finished. Its size does not vary.
std::string lengthRecord(std::size_t length);

/// Of the last of the history's steps.
Json stepEntry(const History& history);
Json positionEntry(std::size_t position);
Json markEntry(const RecordSet& records, bool asReviewed);
Json colourEntry(const std::string& title, std::uint32_t colour);
Json classRanksEntry(const ClassRanks& ranks);
Json dismissalEntry(const Dismissal& dismissal, bool dismissed);
Json keptEntry(std::span<const Kept> answers, bool asKept);
Json notesEntry(const Notes& gone, const Notes& added);
Json predictionsEntry(std::span<const Location> paths);
Json auditEntry(const AuditSettings& settings);

/// Counts the steps that may have renumbered the objects that an edit names. An edit that finds another count than
/// when it was made has lost one of them.
class RenumberingCount {
 public:
  void add(const Edit& edit);
  std::int64_t before(const Edit& edit) const;

 private:
  std::int64_t all_ = 0;
  std::int64_t ofSeveralRecords_ = 0;
  std::map<RecordId, std::int64_t> ofOneRecord_;
};

// Reading.

struct SavedStep {
  std::string description;
  Result<Edit> edit;  ///< or why it is lost
  bool done = true;
  RecordId firstAdded;  ///< if it adds records
};

/// What a journal holds. Records have the numbers that they had among its own files, and those that its steps add
/// follow them.
struct Saved {
  Header header;
  Origin origin;        ///< as it bears on the dataset that is open now
  LabelMaps labelMaps;  ///< by the header's files
  std::vector<SavedStep> steps;
  History rest;  ///< all but the source and the steps
  std::string checksums;
  bool damaged = false;
  bool lostMarks = false;
};

Result<Header> readHeader(const Location& path);
/// Version 1 names records by their offsets, and so must be read against a dataset: its own files if they can still
/// be had, and else those that are open. The header then lists that dataset's files.
Result<Saved> read(const Location& path, const Dataset& open, const Dataset& forVersion1, const Job& job);

}  // namespace rl::journal
