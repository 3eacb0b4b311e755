#pragma once

#include "core/edit/step_applier.h"

namespace rl::op {

struct SetObject {
  static constexpr std::string_view kName = "set-object";
  std::size_t object = 0;
  std::optional<ExactBox> box;
  std::optional<std::string> label;

  OpFields fields() {
    return {{"object", &object}, {"box", &box, kOptional}, {"label", &label, kOptional, Titles::GivenToObjects}};
  }
  std::string describe() const {
    return label ? fmt::format("Label box {} as {}", object, inQuotes(*label)) : fmt::format("Move box {}", object);
  }
  static OpTraits traits(const Edit&) { return {.namesObjectsByNumber = true}; }
  static inline const NothingTo validate, resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    const Layout& layout = applier.layoutOf(record);
    std::vector<std::optional<ExactBox>> boxes(countObjectsUpTo(record.example, layout, {}));
    if (object >= boxes.size()) return fail("it has no box {}", object);
    boxes[object] = box;
    RL_TRY(setObjectBoxes(record.example, layout, boxes, applier.pending));
    if (!label) return true;
    std::vector<std::optional<ClassTarget>> targets(boxes.size());
    targets[object] = applier.targetOf(record, *label, &RecordLabelMaps::objects);
    return setObjectClasses(record.example, layout, targets, applier.pending);
  }
};

}  // namespace rl::op
