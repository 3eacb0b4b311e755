#pragma once

#include "core/edit/resolve.h"
#include "core/edit/step_applier.h"

namespace rl::op {

struct Renumber {
  static constexpr std::string_view kName = "renumber";
  ClassIds ids;

  OpFields fields() { return {{"ids", &ids, kRequired, Titles::Picked}}; }
  std::string describe() const { return "Renumber " + countOf(ids.size(), "class", "classes"); }
  OpTraits traits(const Edit&) const {
    return {.mayBeRefused = false,
            .takesNoFilter = true,
            .touchesOnlyNamedClasses = true,
            .renumbersClasses = true,
            .newClassIds = &ids};
  }
  static inline const NothingTo validate, plan;
  static Result<> resolve(Edit& edit, EditResolver& resolver) { return resolver.makeMissingLabelMap(edit); }
  static Result<bool> apply(Record& record, StepApplier& applier) { return applier.rewriteClasses(record); }
};

}  // namespace rl::op
