#pragma once

#include "core/edit/changes/object_editor.h"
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
    const Example& example = record.example;
    const Layout& layout = applier.layoutOf(record);
    ObjectPlace place;
    if (copyOf) {
      RL_ASSIGN(place, locateObject(example, layout, *copyOf));
    } else if (layout.frames) {
      place.step = objectStepOf(example, layout, frame);
      if (!place.step || frame >= frameCount(example, layout)) return fail("frame {} has no place for boxes", frame);
    }
    const auto target =
        label ? std::optional(applier.targetOf(record, *label, &RecordLabelMaps::objects)) : std::nullopt;
    ObjectEditor editor({example, place.step}, layout, applier.pending);
    RL_TRY(editor.add(box, target, copyOf ? std::optional(place.index) : std::nullopt));
    applier.pending.setObjectIds(record.objectIds.withOneMore(countObjectsUpTo(example, layout, place.step),
                                                              countObjectsUpTo(example, layout, {})));
    return true;
  }
};

}  // namespace rl::op
