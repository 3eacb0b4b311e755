#pragma once

#include "core/edit/changes/object_editor.h"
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
    RL_ASSIGN(const ObjectPlace place, locateObject(record.example, applier.layoutOf(record), object));
    ObjectEditor editor({record.example, place.step}, applier.layoutOf(record), applier.pending);
    if (box) RL_TRY(editor.setBox(place.index, *box));
    if (!label) return true;
    std::vector<std::optional<ClassTarget>> targets(editor.count());
    targets[place.index] = applier.targetOf(record, *label, &RecordLabelMaps::objects);
    return editor.setClasses(targets).map([] { return true; });
  }
};

}  // namespace rl::op
