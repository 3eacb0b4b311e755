#pragma once

#include <functional>

#include "core/audit/checked_record.h"
#include "core/edit/changes/pending_changes.h"
#include "core/edit/step.h"
#include "core/query/mask.h"

namespace rl {

/// The part of a StepApplier that carries out a `fix` step. The step says in which records each check found something,
/// and the check, run again, says where in them. One for each thread; its arguments must outlive it.
class RecordFixer {
 public:
  RecordFixer(const Step& step, const Dataset& dataset);

  /// A record that cannot be fixed stays as it is, and keeps its finding. That is an error only in a hand edit.
  Result<bool> fix(Record& record);

 private:
  Result<bool> fix(Record& record, Check check, Fix fix);
  /// What a borrowed label map lacks is what the audit, which had none, found to be paired oddly.
  std::optional<Check> asAudited(std::optional<Check> classFault) const;
  /// The objects that the check reports, or the one that the step names.
  Mask reportedObjects(Check check);
  Result<bool> removeObjects(Record& record, Check check, const Mask& doomed);
  Result<bool> moveBoxes(Record& record, const Mask& chosen, const std::function<ExactBox(const ExactBox&)>& move);
  Result<bool> fixBoxes(Record& record, Check check, Fix fix);
  Result<bool> removeTwins(Record& record, Fix fix);
  Result<bool> divideBoxes(Record& record);
  /// Those that are in pixels too. They are committed with the boxes.
  void divideKeypoints(const Record& record, QSizeF size);
  /// By its exact name, or else the only one that differs in case and spacing.
  const LabelClass* classOfText(const LabelMap& map, std::string_view text);
  std::optional<ClassTarget> fixedClass(const ClassRef& label, const LabelMap* map, Fix fix);
  Result<bool> fixClasses(Record& record, Check check, Fix fix);
  Result<bool> castFeatures(Record& record);
  Result<bool> rename(Record& record, Fix fix);
  bool shiftIds(Record& record);

  const Step& step_;
  const op::FixFindings& op_;
  const Layout& layout_;
  CheckedRecord checked_;
  PendingChanges pending_;
  bool sizeIsInDoubt_ = false;  // of the record at hand, whose boxes were divided by it
  std::map<const LabelMap*, std::map<std::string, const LabelClass*>> byFoldedName_;  // null where several share one
};

}  // namespace rl
