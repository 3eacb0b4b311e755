#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct AddObject {
  static constexpr std::string_view kName = "add-object";
  ExactBox box;
  std::optional<std::string> label;
  std::size_t frame = 0;
  std::optional<std::size_t> copyOf;  ///< the object whose other values it takes

  OpFields fields() {
    return {{"box", &box},
            {"label", &label, kOptional, Titles::GivenToObjects},
            {"frame", &frame, kOptional},
            {"copy_of", &copyOf, kOptional}};
  }
  std::string describe() const {
    if (copyOf) return fmt::format("Duplicate box {}", *copyOf);
    return label ? "Add a box of " + inQuotes(*label) : "Add a box";
  }
  OpTraits traits(const Edit&) const {
    return {.namesObjectsByNumber = copyOf.has_value(), .addsOrDeletesObjects = true};
  }
  static inline const NothingTo validate, resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    const auto target =
        label ? std::optional(applier.targetOf(record, *label, &RecordLabelMaps::objects)) : std::nullopt;
    RL_TRY(addObject(record, applier.layoutOf(record), box, target, frame, copyOf, applier.pending));
    return true;
  }
};

}  // namespace rl::op
