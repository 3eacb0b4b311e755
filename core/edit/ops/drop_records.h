#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct DropRecords {
  static constexpr std::string_view kName = "drop-records";

  static OpFields fields() { return {}; }
  static std::string describe() { return "Drop"; }
  static OpTraits traits(const Edit&) { return {.target = Target::WholeRecords, .mayBeRefused = false, .drops = true}; }
  static inline const NothingTo validate, resolve, plan;
  static Result<bool> apply(Record& record, StepApplier&) { return !std::exchange(record.dropped, true); }
};

struct RestoreRecords {
  static constexpr std::string_view kName = "restore-records";

  static OpFields fields() { return {}; }
  static std::string describe() { return "Restore"; }
  static OpTraits traits(const Edit&) { return {.target = Target::WholeRecords, .mayBeRefused = false}; }
  static inline const NothingTo validate, resolve, plan;
  static Result<bool> apply(Record& record, StepApplier&) { return std::exchange(record.dropped, false); }
};

}  // namespace rl::op
