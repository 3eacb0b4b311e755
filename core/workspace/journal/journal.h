#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/io/output_file.h"
#include "core/workspace/journal/restore.h"

namespace rl {

/// Keeps the History of the open files on disk as it changes. docs/formats.md gives the format.
///
/// Edits belong to the content of each file. Opening gathers them from whichever journals last had those files, and
/// the first change writes them all to a journal of the files that are open now. One Journal at a time holds a file's
/// lock, across processes; the others can only read.
class Journal {
 public:
  /// `dataset` must be fully indexed.
  Journal(Location folder, DatasetPtr dataset);

  bool heldElsewhere() const { return heldElsewhere_; }
  /// Whether it is on the disk, and holds the history so far.
  bool isUpToDate() const { return lengthAt_.has_value(); }
  /// Known after restore(), which must come before any change.
  const Location& path() const { return path_; }

  /// Fails only if the job is stopped or the sources change meanwhile.
  Result<journal::Restored> restore(Job& job);

  /// Records one change, given the history that resulted from it, and returns once it is on the disk. After a failure
  /// the next call writes the whole history, so nothing is lost once writing works again.
  Result<> append(const History& history, const Json& entry);
  Result<> rewrite(const History& history);

 private:
  Result<> lock();
  Result<Location> setAside();
  void noteKeptJournals(const journal::Search& search, std::vector<std::string>& problems);

  Location folder_;
  DatasetPtr dataset_;
  journal::Header header_;
  Location path_;
  std::optional<Descriptor> lock_;
  bool heldElsewhere_ = false;
  bool mustSetAside_ = false;
  std::optional<std::size_t> lengthAt_;  // as in journal::Serialized, while the file is up to date
  std::size_t length_ = 0;
};

/// Where the window keeps journals: $XDG_DATA_HOME/recordlens/journals.
Location usualJournalFolder();
/// Where the records that its edits add are kept.
inline Location addedFolderIn(const Location& journalFolder) {
  return journalFolder / "added";
}

}  // namespace rl
