#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/edit/resolve.h"
#include "core/predictions/suspects/kept.h"

namespace rl {

/// The place of each class, by title, which gives it its digit key and its usual colour. A class that was renamed has
/// its place under both names.
using ClassRanks = std::map<std::string, std::size_t>;

/// All that the user has done to one dataset. A value: copies are snapshots, and any thread may read one.
struct History {
  EditedDatasetPtr source;     ///< the dataset with the steps that are done
  std::vector<StepPtr> steps;  ///< those, and then the ones that were undone
  std::shared_ptr<const RecordSet> reviewed = std::make_shared<RecordSet>();
  std::map<std::string, std::uint32_t> colours;  ///< chosen by the user: 0xRRGGBB by class title
  std::shared_ptr<const ClassRanks> classRanks = std::make_shared<ClassRanks>();
  AuditSettings audit;
  std::shared_ptr<const Dismissals> dismissals = std::make_shared<Dismissals>();
  std::vector<Location> predictions;  ///< that were added, by their resolved paths
  std::shared_ptr<const std::vector<Kept>> kept = std::make_shared<std::vector<Kept>>();
  std::shared_ptr<const Notes> notes = std::make_shared<Notes>();

  /// With the profile of the dataset's format, if it has one and the user has chosen none.
  AuditSettings auditInForce() const;
  Judgements judgements() const { return {reviewed, auditInForce(), dismissals, notes}; }
  AuditRequest auditRequest(AuditDepth depth) const { return {source, auditInForce(), dismissals, depth}; }
  std::size_t position() const { return source->steps().size(); }
  void addColoursTo(ClassColours& classColours) const;

  /// For each rule that is done and was made when other files were open, by its index: the same rule for the records
  /// that neither it nor a repetition of it reaches.
  std::map<std::size_t, Edit> extensions() const;

  /// Takes the steps of `edited` as those that are done, and discards what was undone.
  void adopt(EditedDatasetPtr edited);
  /// Records whose adding is undone take their marks with them.
  void goTo(std::size_t target);
  void changeNotes(const Notes& gone, const Notes& added);
  void mark(const RecordSet& records, bool asReviewed);
  void dismiss(const Dismissal& dismissal, bool dismissed);
  void keep(std::span<const Kept> answers, bool asKept);
  void listPredictions(const Location& path, bool listed);
  /// Drops the marks of records from this one on.
  void forgetRecordsFrom(RecordId first);
  /// Adds the marks that `other` has on these records.
  void takeMarksOf(const History& other, const RecordSet& records);
};

}  // namespace rl
