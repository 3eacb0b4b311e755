#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/workspace/history.h"
#include "core/workspace/journal/journal.h"

namespace rl {

/// One open dataset with its history, every change to which goes to the journal at once. Synchronous, and for one
/// thread; others work on copies of history().
///
/// A change that fails leaves everything as it was. One that merely cannot be journalled stands: see journalError().
class Workspace {
 public:
  /// Restores what the journal in `journalFolder` holds. `dataset` must be fully indexed.
  static Result<std::unique_ptr<Workspace>> open(const DatasetPtr& dataset, const Location& journalFolder, Job& job);
  Workspace(const Location& journalFolder, const DatasetPtr& dataset) : journal_(journalFolder, dataset) {}

  const History& history() const { return history_; }
  /// Another window has the dataset, so changes are refused.
  bool readOnly() const { return journal_.heldElsewhere(); }
  /// Whether the user should be offered the history's extensions.
  bool joinsOtherFiles() const { return joinsOtherFiles_; }
  const std::optional<Error>& journalError() const { return journalError_; }
  /// What the user should be told about the last change, or about restoring.
  std::vector<std::string> takeWarnings() { return std::exchange(warnings_, {}); }

  /// One undo step. Fails if any record refuses it.
  Result<> apply(Edit edit, const Known& known, Job& job);
  /// The steps that `make` adds to the resolver: all of them, or none if it fails.
  Result<> applyAll(const std::function<Result<>(EditResolver&)>& make, const Known& known, Job& job);
  /// Undoes or redoes until `position` steps are done.
  Result<> goTo(std::size_t position);
  Result<> mark(const RecordSet& records, bool asReviewed);
  Result<> setColour(const std::string& title, std::uint32_t colour);
  /// Gives a class this place, and with it a digit key. The class that had it gets its old one. Both keep their
  /// colours.
  Result<> placeClass(const std::string& title, std::size_t rank);
  Result<> changeNotes(const Notes& gone, const Notes& added);
  /// No change of the user's, so it is written only once there is one.
  void setClassRanks(std::shared_ptr<const ClassRanks> ranks);
  Result<> dismiss(const Dismissal& dismissal, bool dismissed);
  Result<> keep(const std::vector<Kept>& answers, bool asKept);
  Result<> listPredictions(const Location& path, bool listed);
  Result<> setAuditSettings(const AuditSettings& settings);

  /// Adds all of a recipe's steps, or none.
  Result<> applyRecipe(const Location& path, const Known& known, Job& job);
  /// Replaces the history. The one it replaces is first saved as a workspace file beside the journal.
  Result<> load(const Location& path, Job& job);
  Result<> retryJournal();

 private:
  Result<> requireWritable() const;
  /// Takes on `edited` in place of the steps that were undone. Returns whether notes went with those.
  Result<bool> adopt(EditedDatasetPtr edited);
  Result<> noteJournal(const Result<>& written);
  Result<> record(const Json& entry) { return noteJournal(journal_.append(history_, entry)); }

  Journal journal_;
  History history_;
  History undoneMarks_;  // of records whose adding has been undone, for a redo
  std::optional<Error> journalError_;
  std::vector<std::string> warnings_;
  bool joinsOtherFiles_ = false;
};

}  // namespace rl
