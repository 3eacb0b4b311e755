#pragma once

#include <optional>

#include "core/dataset/record_source.h"
#include "core/edit/changes/pending_changes.h"
#include "core/edit/record_fixer.h"
#include "core/edit/step.h"
#include "core/query/evaluator.h"
#include "core/query/regex.h"

namespace rl {

/// Applies one step to records. This is the only place where an edit changes a record: the views, the catalog and the
/// export all come through here. One for each thread; its arguments must outlive it.
class StepApplier {
 public:
  StepApplier(const Step& step, const Dataset& dataset);

  /// Whether the step found something to act on. After a refusal the record is as it was.
  Result<bool> apply(Record& record);

 private:
  Result<bool> run(Record& record, const op::RegexReplace& op);
  Result<bool> run(Record& record, const op::SetFeature& op);
  Result<bool> run(Record& record, const op::SetTensorValue& op);
  Result<bool> run(Record& record, const op::RenameFeature& op);
  Result<bool> run(Record& record, const op::DeleteFeature& op);
  Result<bool> run(Record& record, const op::CastFeature& op);
  Result<bool> run(Record& record, const op::DeleteClass& op);
  Result<bool> run(Record& record, const op::SetObject& op);
  Result<bool> run(Record& record, const op::AddObject& op);
  Result<bool> run(Record& record, const op::DeleteObject& op);
  Result<bool> run(Record& record, const op::DropObjects& op);
  Result<bool> run(Record& record, const op::LabelObjects& op);
  Result<bool> run(Record& record, const op::SetImageLabels& op);
  Result<bool> run(Record& record, const op::FixFindings& op);
  Result<bool> run(Record& record, const op::Relabel& /*op*/) { return rewriteClasses(record); }
  Result<bool> run(Record& record, const op::Renumber& /*op*/) { return rewriteClasses(record); }
  Result<bool> run(Record& record, const op::MergeLabels& /*op*/) { return rewriteClasses(record); }
  Result<bool> run(Record& record, const op::DropRecords& /*op*/) { return !std::exchange(record.dropped, true); }
  Result<bool> run(Record& record, const op::RestoreRecords& /*op*/) { return std::exchange(record.dropped, false); }
  Result<bool> run(Record& /*record*/, const op::AddClass& /*op*/) { return false; }
  Result<bool> run(Record& /*record*/, const op::SetLayout& /*op*/) { return false; }

  // In step_applier_objects.cpp, with the ops on classes and objects.
  Result<bool> rewriteClasses(Record& record);
  Mask chosenObjects(const Record& record);
  const LabelMaps::Use& mapsOf(const Record& record) const {
    return step_.before->labelMaps.useByShard[record.place.shard];
  }

  const Step& step_;
  const Layout& layout_;
  std::optional<FilterEvaluator> where_;
  std::optional<Regex> regex_;
  std::optional<RecordFixer> fixer_;
  PendingChanges pending_;
  AnnotationReader annotations_;
};

}  // namespace rl
