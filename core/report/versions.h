#pragma once

#include "core/report/record_changes.h"
#include "core/workspace/history.h"

/// Taking over what was done in another version of a dataset.
namespace rl {

/// A second dataset, or someone's workspace.
struct OtherVersion {
  History history;
  bool isWorkspace = false;
  std::vector<std::string> warnings;
};

/// A workspace is read on `open` unless it lies beside another dataset. A dataset comes with its edits in
/// `journalFolder`, unless that is empty.
Result<OtherVersion> openVersion(const Location& path, const EditedDataset& open, const Location& journalFolder,
                                 Job& job);

/// One change that the other version offers for a record as it is now.
struct Proposal {
  std::string words;
  Op op;
  std::optional<std::size_t> object;  ///< ours
  std::optional<Box> box;             ///< where it would lie; nothing if it is deleted, or no box is concerned
  std::string title;                  ///< its class there
  std::string conflict;               ///< why it no longer fits as it was made; `op` may then be missing
  bool canBeMade = true;
  std::uint64_t key = 0;  ///< stays the same while other changes are made to the record
};

/// The changes from `base` to `theirs` that `ours` does not have yet. `renamed` says what the other version calls one
/// of our classes.
std::vector<Proposal> propose(const RecordVersion& base, const RecordVersion& theirs, const RecordVersion& ours,
                              const std::function<std::string(const std::string&)>& renamed = std::identity());

/// The edits that make these, with those of objects joined into one.
std::vector<Edit> editsFor(RecordId record, std::span<const Proposal> proposals);

/// Our records beside theirs. Immutable.
struct VersionComparison {
  OtherVersion other;
  /// For a workspace of our own data, the steps that both have. Only what they did after those is then offered, so our
  /// own later edits are not taken back. Otherwise null.
  EditedDatasetPtr shared;
  std::vector<std::pair<RecordId, std::optional<RecordId>>> pairs;  ///< ours and theirs, in order, where they differ
  RecordSet onlyTheirs;

  /// With the errors of reading either.
  Result<std::vector<Proposal>> proposalsFor(RecordId record, const RecordSource& ours) const;
  /// What they have noted on it and its objects, each as a line.
  std::vector<std::string> notesOn(RecordId record) const;
  /// The records with a proposal whose key is not among `rejected`, of `only` those if given.
  Result<RecordSet> findOpen(const RecordSource& ours, const std::set<std::uint64_t>& rejected, const RecordSet* only,
                             Job& job) const;
};
Result<VersionComparison> compareVersions(const EditedDataset& ours, OtherVersion other, Job& job);

struct Carried {
  std::uint64_t changes = 0;
  std::uint64_t records = 0;
  std::vector<std::string> misfits;  ///< each says what was not carried, and why

  std::string summary() const;
};

/// Repeats the hand edits of `old` on the records that show the same pictures. Rules are not repeated, since the slip
/// that one mended may be gone from the new data.
Result<Carried> carryHandEdits(const EditedDataset& old, EditResolver& resolver);

}  // namespace rl
