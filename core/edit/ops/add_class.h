#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct AddClass {
  static constexpr std::string_view kName = "add-class";
  std::string name;

  OpFields fields() { return {{"name", &name, kRequired, Titles::New}}; }
  std::string describe() const { return "Add class " + inQuotes(name); }
  static OpTraits traits(const Edit&) { return {.mayBeRefused = false, .touchesOnlyNamedClasses = true}; }
  static inline const NothingTo validate, resolve, plan;
  static Result<bool> apply(Record&, StepApplier&) { return false; }
};

}  // namespace rl::op
