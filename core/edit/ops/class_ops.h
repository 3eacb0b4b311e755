#pragma once

#include "core/edit/changes/class_lists.h"
#include "core/edit/resolve.h"
#include "core/edit/step_applier.h"

/// Ops on classes, which change label maps along with records.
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

struct Relabel {
  static constexpr std::string_view kName = "relabel";
  std::string from;
  std::string to;

  OpFields fields() { return {{"from", &from, kRequired, Titles::Picked}, {"to", &to, kRequired, Titles::RenamedTo}}; }
  std::string describe() const { return fmt::format("Relabel {} as {}", inQuotes(from), inQuotes(to)); }
  static OpTraits traits(const Edit&) { return {.mayBeRefused = false, .touchesOnlyNamedClasses = true}; }
  static inline const NothingTo validate, plan;

  Result<> resolve(Edit& edit, EditResolver& resolver) const {
    constexpr std::size_t kMostSuggestions = 20;  // each compares every name
    if (edit.resolved.renames) return {};
    RL_TRY(resolver.resolveNames(edit));
    RL_ASSIGN(const bool exists, edit.resolved.idIn(from) ? true : resolver.hasClass(from));
    edit.resolved.renames.emplace();
    if (exists && from != to) edit.resolved.renames->push_back({from, to});
    if (exists) return {};
    RL_ASSIGN(const std::set<std::string> names,
              resolver.warnings().size() < kMostSuggestions ? resolver.knownNames() : std::set<std::string>());
    resolver.warn(fmt::format("there is no class \"{}\" to relabel{}", printable(from),
                              suggestion(from, std::vector(names.begin(), names.end()))));
    return {};
  }

  static Result<bool> apply(Record& record, StepApplier& applier) { return applier.rewriteClasses(record); }
};

struct Renumber {
  static constexpr std::string_view kName = "renumber";
  ClassIds ids;

  OpFields fields() { return {{"ids", &ids, kRequired, Titles::Picked}}; }
  std::string describe() const { return "Renumber " + countOf(ids.size(), "class", "classes"); }
  OpTraits traits(const Edit&) const {
    return {.mayBeRefused = false,
            .takesNoFilter = true,
            .touchesOnlyNamedClasses = true,
            .renumbersClasses = true,
            .newClassIds = &ids};
  }
  static inline const NothingTo validate, plan;
  static Result<> resolve(Edit& edit, EditResolver& resolver) { return resolver.makeMissingLabelMap(edit); }
  static Result<bool> apply(Record& record, StepApplier& applier) { return applier.rewriteClasses(record); }
};

/// Unites the label maps in its reach by name, and rewrites the ids to match.
struct MergeLabels {
  static constexpr std::string_view kName = "merge-labels";

  static OpFields fields() { return {}; }
  static std::string describe() { return "Merge the label maps"; }
  static OpTraits traits(const Edit&) {
    return {.mayBeRefused = false, .takesNoFilter = true, .picksEveryClass = true, .renumbersClasses = true};
  }
  static inline const NothingTo validate;
  static Result<> resolve(Edit& edit, EditResolver& resolver) { return resolver.makeMissingLabelMap(edit); }
  static Result<> plan(SchemaPlan& schema);
  static Result<bool> apply(Record& record, StepApplier& applier) { return applier.rewriteClasses(record); }
};

}  // namespace rl::op
