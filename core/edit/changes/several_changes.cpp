#include "core/edit/changes/record_changes.h"
#include "core/query/mask.h"

namespace rl {
namespace {

/// A record as the pending changes will leave it, for changes that build on each other.
class Draft {
 public:
  Draft(const Record& record, const PendingChanges& pending) : record_(record), pending_(pending) {}

  /// The record is copied only once there is a change to show.
  const Record& now() {
    if (pending_.size() == 0) return record_;
    if (shown_ == 0) {
      record_.example.serialize(payload_);
      copy_.example.parse(payload_);
      copy_.objectIds = record_.objectIds;
    }
    pending_.showOn(copy_, std::exchange(shown_, pending_.size()));
    return copy_;
  }

 private:
  const Record& record_;
  const PendingChanges& pending_;
  std::string payload_;
  Record copy_;
  std::size_t shown_ = 0;
};

Result<> addChangedObject(Draft& draft, const Layout& layout, const ObjectChange& change, const TargetOfTitle& targetOf,
                          PendingChanges& pending) {
  if (!change.box) return fail("a new object needs a box");
  const auto target = change.label ? std::optional(targetOf(*change.label)) : std::nullopt;
  RL_TRY(addObject(draft.now(), layout, *change.box, target, change.frame, std::nullopt, pending));
  if (change.values.empty()) return {};
  const Example& example = draft.now().example;
  const auto step = layout.frames ? objectStepOf(example, layout, change.frame) : std::nullopt;
  return setObjectValues(example, layout, countObjectsUpTo(example, layout, step) - 1, change.values,
                         /*strictly=*/false, pending);
}

}  // namespace

Result<> makeObjectChanges(const Record& record, const Layout& layout, const ObjectChanges& changes,
                           const TargetOfTitle& targetOf, PendingChanges& pending) {
  const std::size_t count = countObjectsUpTo(record.example, layout, {});
  std::vector<std::optional<ExactBox>> boxes(count);
  std::vector<std::optional<ClassTarget>> targets(count);
  Mask doomed(count);
  for (const ObjectChange& change : changes) {
    if (!change.object) continue;
    if (*change.object >= count) return fail("it has no box {}", *change.object);
    if (change.box) boxes[*change.object] = change.box;
    if (change.label) targets[*change.object] = targetOf(*change.label);
    if (change.deletes) doomed[*change.object] = 1;
  }
  RL_TRY(setObjectBoxes(record.example, layout, boxes, pending));
  RL_TRY(setObjectClasses(record.example, layout, targets, pending));

  Draft draft(record, pending);
  for (const ObjectChange& change : changes) {
    if (change.object && !change.values.empty())
      RL_TRY(setObjectValues(draft.now().example, layout, *change.object, change.values, /*strictly=*/true, pending));
  }
  if (std::ranges::count(doomed, 1) > 0) RL_TRY(removeObjects(draft.now(), layout, doomed, pending));
  for (const ObjectChange& change : changes) {
    if (!change.object) RL_TRY(addChangedObject(draft, layout, change, targetOf, pending));
  }
  return {};
}

}  // namespace rl
