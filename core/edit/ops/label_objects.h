#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct LabelObjects {
  static constexpr std::string_view kName = "label-objects";
  std::string label;

  OpFields fields() { return {{"label", &label, kRequired, Titles::GivenToObjects}}; }
  std::string describe() const { return "Label boxes as " + inQuotes(label); }
  static OpTraits traits(const Edit&) { return {.target = Target::Objects}; }
  static inline const NothingTo validate, resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    const ClassTarget target = applier.targetOf(record, label, &RecordLabelMaps::objects);
    std::vector<std::optional<ClassTarget>> targets;
    for (const std::uint8_t chosen : applier.chosenObjects(record))
      targets.push_back(chosen != 0 ? std::optional(target) : std::nullopt);
    return setObjectClasses(record.example, applier.layoutOf(record), targets, applier.pending);
  }
};

}  // namespace rl::op
