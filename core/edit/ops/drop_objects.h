#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct DropObjects {
  static constexpr std::string_view kName = "drop-objects";

  static OpFields fields() { return {}; }
  static std::string describe() { return "Delete boxes"; }
  static OpTraits traits(const Edit&) {
    return {.target = Target::Objects, .drops = true, .addsOrDeletesObjects = true};
  }
  static inline const NothingTo validate, resolve, plan;

  static Result<bool> apply(Record& record, StepApplier& applier) {
    return removeObjects(record, applier.layoutOf(record), applier.chosenObjects(record), applier.pending);
  }
};

}  // namespace rl::op
