#pragma once

#include "core/edit/changes/class_lists.h"
#include "core/edit/step_applier.h"

/// Ops on a record's boxes and image labels.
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

/// Several changes to one record's objects, as one step.
struct ChangeObjects {
  static constexpr std::string_view kName = "change-objects";
  ObjectChanges changes;

  OpFields fields() { return {{"changes", &changes, kRequired, Titles::GivenToObjects}}; }
  std::string describe() const {
    const auto all = [&](auto test) { return std::ranges::all_of(changes, test); };
    const bool adds = all([](const ObjectChange& each) { return !each.object; });
    const bool moves = all([](const ObjectChange& each) { return each.box && !each.label && each.values.empty(); });
    const bool labels = all([](const ObjectChange& each) { return each.label && !each.box; });
    const char* verb = adds                          ? "Add"
                       : all(&ObjectChange::deletes) ? "Delete"
                       : moves                       ? "Move"
                       : labels                      ? "Label"
                                                     : "Change";
    if (changes.size() == 1 && !adds) return fmt::format("{} box {}", verb, *changes.front().object);
    return fmt::format("{} {}", verb, countOf(changes.size(), "box", "boxes"));
  }
  OpTraits traits(const Edit&) const {
    const auto any = [&](auto test) { return std::ranges::any_of(changes, test); };
    return {.namesObjectsByNumber = any([](const ObjectChange& each) { return each.object.has_value(); }),
            .addsOrDeletesObjects = any([](const ObjectChange& each) { return !each.object || each.deletes; })};
  }
  static inline const NothingTo validate, resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    const auto targetOf = [&](std::string_view title) {
      return applier.targetOf(record, title, &RecordLabelMaps::objects);
    };
    RL_TRY(makeObjectChanges(record, applier.layoutOf(record), changes, targetOf, applier.pending));
    return true;
  }
};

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

struct SetImageLabels {
  static constexpr std::string_view kName = "set-image-labels";
  std::vector<std::string> labels;

  OpFields fields() { return {{"labels", &labels, kRequired, Titles::GivenToImage}}; }
  std::string describe() const {
    return labels.empty() ? "Remove the image's labels" : "Label the image as " + inQuotes(join(labels, ", "));
  }
  static OpTraits traits(const Edit&) { return {}; }
  static inline const NothingTo validate, resolve, plan;

  Result<bool> apply(Record& record, StepApplier& applier) const {
    const Layout& layout = applier.layoutOf(record);
    if (layout[Role::LabelId].empty() && layout[Role::LabelText].empty())
      return fail("this dataset's layout has no image labels");
    const ClassLists present({record.example, std::nullopt}, layout[Role::LabelId], layout[Role::LabelText]);
    RL_TRY(checkLabelSiblings(record.example, layout, present.size(), labels.size()));
    std::vector<ClassTarget> targets;
    for (const std::string& title : labels) targets.push_back(applier.targetOf(record, title, &RecordLabelMaps::image));
    return setImageLabels(record.example, layout, targets, applier.pending).map([] { return true; });
  }
};

}  // namespace rl::op
