#pragma once

#include <memory>

#include "core/audit/rules.h"
#include "core/edit/classes/class_plan.h"
#include "core/edit/edit.h"

namespace rl {

/// An edit in its place in a list: checked, and with its effect on the schema worked out. Immutable.
struct Step {
  Edit edit;
  SchemaPtr before;
  SchemaPtr after;
  ClassPlan classes;
  std::uint64_t revision = 0;  ///< unique in the process, and greater than that of any step before it
  Filter where;                ///< the edit's, bound to its answers
  AuditRulesPtr rules;         ///< of a fix

  /// Whether records outside `edit.records` may look different afterwards.
  bool reachesAllRecords() const { return !edit.records || edit.resolved.classes || !edit.resolved.added.empty(); }
};
using StepPtr = std::shared_ptr<const Step>;

/// Whether its effect depends on the numbers of records, or on the names of their files.
bool dependsOnPlaces(const Edit& edit);

/// `edit` must have been resolved. Reads no record.
Result<StepPtr> makeStep(Edit edit, const SchemaPtr& schema, const Dataset& dataset);

}  // namespace rl
