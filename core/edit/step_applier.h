#pragma once

#include "core/edit/changes/record_changes.h"
#include "core/edit/step.h"
#include "core/query/evaluator.h"

namespace rl {

/// Applies one step to records. This is the only way in which an edit changes a record: the views, the catalog and the
/// export all come through here. One for each thread; its arguments must outlive it.
class StepApplier {
 public:
  StepApplier(const Step& step, const Dataset& dataset);

  /// Whether the step found something to act on. After a refusal the record is as it was.
  Result<bool> apply(Record& record);
  /// Whether apply() would hand the record to the op.
  bool admits(const Record& record);

  // The rest is for the ops.

  const Layout& layoutOf(const Record& record) const { return step.before->layouts.forShard(record.place.shard); }
  bool passesFilter(const Record& record) { return !where_ || where_->matches(record, *step.before); }
  /// The objects that pass the filter, and are among the edit's if it names any.
  Mask chosenObjects(const Record& record);
  /// What to write for a title, by the map of the record's objects or that of its image.
  ClassTarget targetOf(const Record& record, std::string_view title, const LabelMap* RecordLabelMaps::* map) const;
  const ClassRewrite& rewriteOf(const Record& record, std::optional<std::size_t> LabelMaps::Use::* map) const;
  /// Carries out the step's class plan.
  Result<bool> rewriteClasses(Record& record);

  /// What the op keeps from record to record, such as a compiled pattern. It is made at the first call.
  template <typename Make>
  auto& kept(Make make) {
    using Kept = std::invoke_result_t<Make>;
    if (!kept_) kept_ = std::make_shared<Kept>(make());
    return *static_cast<Kept*>(kept_.get());
  }

  const Step& step;
  const Dataset& dataset;
  PendingChanges pending;  ///< committed if the op succeeds
  AnnotationReader annotations;

 private:
  std::optional<FilterEvaluator> where_;
  std::shared_ptr<void> kept_;
};

}  // namespace rl
