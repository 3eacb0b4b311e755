#include "core/edit/step_applier.h"

#include "core/edit/changes/class_lists.h"
#include "core/layout/object_keys.h"
#include "core/layout/object_lists.h"

namespace rl {

StepApplier::StepApplier(const Step& step, const Dataset& dataset) : step(step), dataset(dataset) {
  static const RecordSet noRecords;
  const std::optional<RecordSet>& reviewed = step.edit.resolved.reviewed;
  if (!step.where.empty()) where_.emplace(step.where, dataset, reviewed ? *reviewed : noRecords);
}

bool StepApplier::admits(const Record& record) {
  using enum OpTraits::Target;
  if (!step.edit.reaches(record.id)) return false;
  const OpTraits::Target target = step.traits.target;
  // Nothing in a damaged record can be believed, so it can only be dropped, and only by name.
  if (!record.damage.empty()) return target == WholeRecords && step.edit.records && !where_;
  if (record.example.kind() == PayloadKind::Other && target != WholeRecords && target != AnyPayload) return false;
  return target == Objects || step.edit.resolved.renames || passesFilter(record);
}

Result<bool> StepApplier::apply(Record& record) {
  if (!admits(record)) return false;
  pending.discard();
  Result<bool> matched = step.edit.op.apply(record, *this);
  if (matched) pending.commit(record);
  return matched;
}

Mask StepApplier::chosenObjects(const Record& record) {
  Mask chosen = where_ ? where_->matchObjects(record, *step.before)
                       : Mask(annotations.read(record.example, layoutOf(record), {}).objects.size(), 1);
  const std::vector<ObjectRef>& only = step.edit.objects;
  for (std::uint32_t i = 0; i < chosen.size() && !only.empty(); ++i) {
    if (!std::ranges::binary_search(only, ObjectRef{record.id, i})) chosen[i] = 0;
  }
  return chosen;
}

ClassTarget StepApplier::targetOf(const Record& record, std::string_view title,
                                  const LabelMap* RecordLabelMaps::* map) const {
  const LabelClass* known = findClass(step.after->labelMaps.forShard(record.place.shard).*map, title, step.edit);
  if (const auto id = step.edit.resolved.idIn(title)) return {id, known ? known->title() : ""};
  return {known ? std::optional(known->id) : std::nullopt, std::string(title)};
}

const ClassRewrite& StepApplier::rewriteOf(const Record& record,
                                           std::optional<std::size_t> LabelMaps::Use::* map) const {
  return step.classes.rewriteFor(step.before->labelMaps.useByShard[record.place.shard].*map);
}

Result<bool> StepApplier::rewriteClasses(Record& record) {
  const Layout& layout = layoutOf(record);
  const ClassRewrite& ofObjects = rewriteOf(record, &LabelMaps::Use::objects);
  const Mask chosen = where_ ? chosenObjects(record) : Mask();
  bool matched = false;
  const auto rewrite = [&](const ClassLists& lists, const ClassRewrite& how, auto isChosen) {
    return lists.rewrite(how, isChosen, pending).map([&](bool found) { matched |= found; });
  };
  std::size_t first = 0;
  for (const auto frame : objectSteps(record.example, layout)) {
    const FrameFeatures features{record.example, frame};
    const std::size_t count = where_ ? countObjects(features, layout) : 0;
    RL_TRY(rewrite({features, layout[Role::ObjectId], layout[Role::ObjectText]}, ofObjects, [&](std::size_t i) {
      return !where_ || (i < count && first + i < chosen.size() && chosen[first + i] != 0);
    }));
    first += count;
  }
  const FrameFeatures context{record.example, std::nullopt};
  RL_TRY(rewrite({context, layout[Role::LabelId], layout[Role::LabelText]}, rewriteOf(record, &LabelMaps::Use::image),
                 [&](std::size_t) { return passesFilter(record); }));
  const auto isWhole = [&](std::size_t) { return step.edit.coversEverything(); };
  for (const std::string& key : layout.classIdLists) RL_TRY(rewrite({context, key}, ofObjects, isWhole));
  if (std::ranges::count(layout.classIdLists, kDetectedClassKey) == 0)
    RL_TRY(rewrite({context, kDetectedClassKey}, ofObjects, isWhole));
  return matched;
}

}  // namespace rl
