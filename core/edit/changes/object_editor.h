#pragma once

#include <optional>
#include <span>

#include "core/edit/changes/pending_changes.h"
#include "core/edit/classes/class_plan.h"
#include "core/layout/object_lists.h"

namespace rl {

/// Edits the objects of one frame in the layout's own keys, order and units, keeping every per-object list in step.
/// It reads the record as it is and writes to `pending`, so one editor makes one change.
class ObjectEditor {
 public:
  ObjectEditor(FrameFeatures features, const Layout& layout, PendingChanges& pending);

  std::size_t count() const { return count_; }

  Result<> setBox(std::size_t object, const ExactBox& box);
  /// `boxes`, `targets` and `doomed` have an entry for each object.
  Result<> setBoxes(std::span<const std::optional<ExactBox>> boxes);
  Result<> setClasses(std::span<const std::optional<ClassTarget>> targets);
  Result<> remove(std::span<const std::uint8_t> doomed);
  /// Lists other than box and class get the values of `copyOf`, or else neutral ones.
  Result<> add(const ExactBox& box, const std::optional<ClassTarget>& target, std::optional<std::size_t> copyOf);

 private:
  Result<StoredBox> toStored(const ExactBox& box, QSizeF size) const;
  std::vector<StoredBox> storedBoxes() const;
  bool isAreaOfBox(double area, const StoredBox& stored, QSizeF size) const;
  std::vector<ObjectSlices> listsForFirstObject(bool labelled) const;
  Result<> appendNeutral(ObjectSlices& list, const ExactBox& box) const;
  void writeCount(std::size_t count);

  FrameFeatures features_;
  const Layout& layout_;
  PendingChanges& pending_;
  std::size_t count_;
};

/// Writes a class into a list of ids or of texts.
Result<> putClass(FeatureValues& values, std::size_t index, const ClassTarget& target);

}  // namespace rl
