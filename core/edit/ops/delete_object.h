#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct DeleteObject {
  static constexpr std::string_view kName = "delete-object";
  std::size_t object = 0;

  OpFields fields() { return {{"object", &object}}; }
  std::string describe() const { return fmt::format("Delete box {}", object); }
  static OpTraits traits(const Edit&) { return {.namesObjectsByNumber = true, .addsOrDeletesObjects = true}; }
  static inline const NothingTo validate, resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    Mask doomed(countObjectsUpTo(record.example, applier.layoutOf(record), {}));
    if (object >= doomed.size()) return fail("it has no box {}", object);
    doomed[object] = 1;
    return removeObjects(record, applier.layoutOf(record), doomed, applier.pending);
  }
};

}  // namespace rl::op
