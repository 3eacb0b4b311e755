#pragma once

#include "core/edit/resolve.h"
#include "core/edit/step_applier.h"

namespace rl::op {

/// Unites the label maps in its reach by name, and rewrites the ids to match.
struct MergeLabels {
  static constexpr std::string_view kName = "merge-labels";

  static OpFields fields() { return {}; }
  static std::string describe() { return "Merge the label maps"; }
  static OpTraits traits(const Edit&) {
    return {.mayBeRefused = false, .takesNoFilter = true, .picksEveryClass = true, .renumbersClasses = true};
  }
  static inline const NothingTo validate;
  static Result<> resolve(Edit& edit, EditResolver& resolver) { return resolver.makeMissingLabelMap(edit); }
  static Result<> plan(SchemaPlan& schema);
  static Result<bool> apply(Record& record, StepApplier& applier) { return applier.rewriteClasses(record); }
};

}  // namespace rl::op
