#pragma once

#include <optional>
#include <span>

#include "core/edit/changes/pending_changes.h"
#include "core/edit/classes/class_plan.h"
#include "core/layout/object_lists.h"

/// Changes to a whole record that both ordinary steps and fixes make. Objects are numbered across all its frames. Those
/// that return a bool say whether they found anything to do.
namespace rl {

/// In the steps up to and including `last`; in all, if that is not given.
std::size_t countObjectsUpTo(const Example& example, const Layout& layout, std::optional<std::size_t> last);

/// `boxes`, `doomed` and `targets` have an entry for each object.
Result<bool> setObjectBoxes(const Example& example, const Layout& layout,
                            std::span<const std::optional<ExactBox>> boxes, PendingChanges& pending);
Result<bool> removeObjects(const Record& record, const Layout& layout, std::span<const std::uint8_t> doomed,
                           PendingChanges& pending);
Result<bool> setObjectClasses(const Example& example, const Layout& layout,
                              std::span<const std::optional<ClassTarget>> targets, PendingChanges& pending);
/// A copy goes into the frame of its original, whatever `frame` says.
Result<> addObject(const Record& record, const Layout& layout, const ExactBox& box,
                   const std::optional<ClassTarget>& target, std::size_t frame, std::optional<std::size_t> copyOf,
                   PendingChanges& pending);

/// Gives one object these values. Unless `strictly`, those for which the record has no fitting list are left out.
Result<> setObjectValues(const Example& example, const Layout& layout, std::size_t object, const ObjectValues& values,
                         bool strictly, PendingChanges& pending);

/// What to write for the title of a class.
using TargetOfTitle = std::function<ClassTarget(std::string_view)>;
/// Makes several changes at once. They name objects by the numbers that those have before any is made.
Result<> makeObjectChanges(const Record& record, const Layout& layout, const ObjectChanges& changes,
                           const TargetOfTitle& targetOf, PendingChanges& pending);

/// Writes a class into a list of ids or of texts.
Result<> putClass(FeatureValues& values, std::size_t index, const ClassTarget& target);
Result<> setImageLabels(const Example& example, const Layout& layout, std::span<const ClassTarget> labels,
                        PendingChanges& pending);

/// Calls `visit` with the feature of that key, and with each step of the list of that key.
template <typename Visit>
Result<> forEachOccurrence(const Example& example, const std::string& key, Visit visit) {
  if (const FeatureView* feature = example.find(key)) RL_TRY(visit(*feature, std::optional<std::size_t>()));
  const Example::Steps steps = example.findList(key).value_or(Example::Steps());
  for (std::size_t step = 0; step < steps.size(); ++step) RL_TRY(visit(steps[step], std::optional(step)));
  return {};
}

/// Lists such as image/class/confidence run parallel to the image's labels, whose number then cannot change.
Result<> checkLabelSiblings(const Example& example, const Layout& layout, std::size_t before, std::size_t after);
Result<> checkKey(const std::string& key);
/// Call it before `key` is written: a record keeps the image that it names when the name is edited.
void noteImageName(Record& record, const Layout& layout, const std::string& key, FormerImageName::Change change);

/// A layout gives no role to a class list that mostly holds the wrong type. Once cast, the list has its role again.
void followCasts(Layout& layout, std::span<const FeatureCast> casts);
Result<bool> castFeature(const Example& example, const std::string& key, FeatureKind to, PendingChanges& pending);

}  // namespace rl
