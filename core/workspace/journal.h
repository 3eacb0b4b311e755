#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/json.h"
#include "core/workspace/history.h"

namespace rl {

/// Keeps one dataset's History on disk as it changes. docs/formats.md gives the format.
///
/// There is a file for each version of the sources, so a journal outlives a dataset being regenerated. One Journal at a
/// time holds a dataset's lock, across processes; the others can only read.
class Journal {
 public:
  struct Restored {
    History history;
    std::vector<std::string> problems;  ///< what could not be restored, and where it still is
  };

  /// `dataset` must be fully indexed.
  Journal(fs::path folder, DatasetPtr dataset);

  bool heldElsewhere() const { return heldElsewhere_; }
  const fs::path& path() const { return path_; }

  /// Fails only if the job is stopped or the sources change meanwhile.
  Result<Restored> restore(Job& job);

  /// Each records one change, given the history that resulted from it, and returns once it is on the disk. After a
  /// failure the next call writes the whole history, so nothing is lost once writing works again.
  Result<> stepAdded(const History& history);
  Result<> positionChanged(const History& history);
  Result<> marked(const History& history, const RecordSet& records, bool asReviewed);
  Result<> coloured(const History& history, const std::string& title);
  Result<> dismissed(const History& history, const Dismissal& dismissal, bool dismissed);
  Result<> auditChanged(const History& history);
  Result<> rewrite(const History& history);

 private:
  Result<> lock();
  Result<> append(const History& history, const Json& entry);
  std::optional<fs::path> findEarlier() const;
  Result<fs::path> setAside();

  fs::path folder_;
  DatasetPtr dataset_;
  fs::path lockPath_;
  fs::path path_;
  std::optional<Descriptor> lock_;
  bool heldElsewhere_ = false;
  bool upToDate_ = false;  // the file holds the history so far, and ends at the end of an entry
  bool mustSetAside_ = false;
};

}  // namespace rl
