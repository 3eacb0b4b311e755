#pragma once

#include "core/edit/changes/class_lists.h"
#include "core/edit/step_applier.h"

namespace rl::op {

struct DeleteClass {
  static constexpr std::string_view kName = "delete-class";
  std::string name;

  OpFields fields() { return {{"name", &name, kRequired, Titles::Picked}}; }
  std::string describe() const { return "Delete class " + inQuotes(name); }
  OpTraits traits(const Edit&) const {
    return {.target = Target::Objects,
            .addsOrDeletesObjects = true,
            .touchesOnlyNamedClasses = true,
            .deletedClass = &name};
  }
  static inline const NothingTo validate, resolve, plan;

  static Result<bool> apply(Record& record, StepApplier& applier) {
    const Layout& layout = applier.layoutOf(record);
    const ClassRewrite& ofObjects = applier.rewriteOf(record, &LabelMaps::Use::objects);
    Mask doomed = applier.chosenObjects(record);
    const std::vector<Object>& objects = applier.annotations.read(record.example, layout, {}).objects;
    for (std::size_t i = 0; i < std::min(objects.size(), doomed.size()); ++i) {
      if (!ofObjects.find(objects[i].label.id, objects[i].label.name)) doomed[i] = 0;
    }
    RL_ASSIGN(bool matched, removeObjects(record, layout, doomed, applier.pending));
    if (!applier.passesFilter(record)) return matched;
    const FrameFeatures context{record.example, std::nullopt};
    const ClassLists labels(context, layout[Role::LabelId], layout[Role::LabelText]);
    if (labels.removeMatches(applier.rewriteOf(record, &LabelMaps::Use::image), applier.pending)) {
      // A classifier's parser needs exactly one label, so a record cannot simply be left without.
      if (labels.size() == 1 && !layout.hasBoxes()) {
        applier.pending.discard();
        record.dropped = true;
        return true;
      }
      RL_TRY(checkLabelSiblings(record.example, layout, labels.size(), labels.size() - 1));
      matched = true;
    }
    for (const std::string& key : layout.classIdLists)
      matched = ClassLists(context, key).removeMatches(ofObjects, applier.pending) || matched;
    return matched;
  }
};

}  // namespace rl::op
