#include <algorithm>

#include "core/edit/changes/object_editor.h"
#include "core/edit/changes/record_changes.h"
#include "core/edit/step_applier.h"

namespace rl {
namespace {

/// A list of class ids and the list of texts beside it. Either may be absent.
class ClassLists {
 public:
  ClassLists(const FrameFeatures& features, const std::string& idKey, const std::string& textKey)
      : features_(features),
        idKey_(idKey),
        textKey_(textKey),
        ids_(features.find(idKey)),
        texts_(features.find(textKey)) {
    if (ids_) ids_->readNumbers(numbers_);
    if (texts_) texts_->readBytes(names_);
  }

  std::size_t size() const { return std::max(numbers_.size(), names_.size()); }

  const ClassTarget* find(const ClassRewrite& rewrite, std::size_t index) const {
    const bool hasId = index < numbers_.size() && std::abs(numbers_[index]) < 1e18;
    return rewrite.find(hasId ? std::optional<std::int64_t>(std::llround(numbers_[index])) : std::nullopt,
                        index < names_.size() ? names_[index] : "");
  }

  /// `chosen` is asked only of entries that the rewrite names.
  template <typename Chosen>
  Result<bool> rewrite(const ClassRewrite& rewrite, Chosen chosen, PendingChanges& pending) const {
    std::optional<std::pair<FeatureValues, FeatureValues>> lists;
    for (std::size_t i = 0; i < size(); ++i) {
      const ClassTarget* target = find(rewrite, i);
      if (!target || !chosen(i)) continue;
      if (!lists) lists.emplace(ids_ ? ids_->values() : FeatureValues(), texts_ ? texts_->values() : FeatureValues());
      if (target->id && i < numbers_.size()) RL_TRY(putClass(lists->first, i, *target));
      if (i < names_.size()) RL_TRY(putClass(lists->second, i, *target));
    }
    if (lists) write(std::move(lists->first), std::move(lists->second), pending);
    return lists.has_value();
  }

  bool removeMatches(const ClassRewrite& rewrite, PendingChanges& pending) const {
    FeatureValues ids = ids_ ? ids_->values() : FeatureValues();
    FeatureValues texts = texts_ ? texts_->values() : FeatureValues();
    bool matched = false;
    for (std::size_t i = size(); i-- > 0;) {
      if (!find(rewrite, i)) continue;
      const auto erase = [&](auto& list) {
        if (i < list.size()) list.erase(list.begin() + static_cast<std::ptrdiff_t>(i));
      };
      visitList(ids, erase);
      visitList(texts, erase);
      matched = true;
    }
    if (matched) write(std::move(ids), std::move(texts), pending);
    return matched;
  }

 private:
  void write(FeatureValues ids, FeatureValues texts, PendingChanges& pending) const {
    if (!numbers_.empty()) pending.set(idKey_, features_.step, std::move(ids));
    if (!names_.empty()) pending.set(textKey_, features_.step, std::move(texts));
  }

  FrameFeatures features_;
  const std::string& idKey_;
  const std::string& textKey_;
  const FeatureView* ids_;
  const FeatureView* texts_;
  std::vector<double> numbers_;
  std::vector<std::string_view> names_;
};

const std::string kNoKey;

/// Lists such as image/class/confidence run parallel to the labels.
Result<> checkLabelSiblings(const Example& example, const Layout& layout, std::size_t before, std::size_t after) {
  const std::string& key = layout[Role::LabelId].empty() ? layout[Role::LabelText] : layout[Role::LabelId];
  const std::string folder = key.substr(0, key.rfind('/') + 1);
  if (before == after || !(folder.ends_with("class/") || folder.ends_with("label/"))) return {};
  for (const auto& [other, feature] : example.features()) {
    if (other.starts_with(folder) && !layout.uses(other) && feature.size() == before && before > 0) {
      return fail("\"{}\" has a value for each label, and cannot be kept in step; delete it first", printable(other));
    }
  }
  return {};
}

}  // namespace

Mask StepApplier::chosenObjects(const Record& record) {
  Mask chosen = where_ ? where_->matchObjects(record, *step_.before)
                       : Mask(annotations_.read(record.example, layout_, {}).objects.size(), 1);
  const std::vector<ObjectRef>& only = step_.edit.objects;
  for (std::uint32_t i = 0; i < chosen.size() && !only.empty(); ++i) {
    if (!std::ranges::binary_search(only, ObjectRef{record.id, i})) chosen[i] = 0;
  }
  return chosen;
}

Result<bool> StepApplier::rewriteClasses(Record& record) {
  const ClassRewrite& ofObjects = step_.classes.rewriteFor(mapsOf(record).objects);
  const Mask chosen = where_ ? chosenObjects(record) : Mask();
  bool matched = false;
  const auto rewrite = [&](const ClassLists& lists, const ClassRewrite& how, auto isChosen) -> Result<> {
    RL_ASSIGN(const bool found, lists.rewrite(how, isChosen, pending_));
    matched = matched || found;
    return {};
  };
  std::size_t first = 0;
  for (const auto step : objectSteps(record.example, layout_)) {
    const FrameFeatures features{record.example, step};
    const std::size_t count = where_ ? countObjects(features, layout_) : 0;
    RL_TRY(rewrite({features, layout_[Role::ObjectId], layout_[Role::ObjectText]}, ofObjects, [&](std::size_t i) {
      return !where_ || (i < count && first + i < chosen.size() && chosen[first + i] != 0);
    }));
    first += count;
  }
  const FrameFeatures context{record.example, std::nullopt};
  RL_TRY(rewrite({context, layout_[Role::LabelId], layout_[Role::LabelText]},
                 step_.classes.rewriteFor(mapsOf(record).image),
                 [&](std::size_t) { return !where_ || where_->matches(record, *step_.before); }));
  for (const std::string& key : layout_.classIdLists) {
    RL_TRY(rewrite({context, key, kNoKey}, ofObjects, [&](std::size_t) { return step_.edit.coversEverything(); }));
  }
  return matched;
}

Result<bool> StepApplier::run(Record& record, const op::DropObjects& /*op*/) {
  return removeObjects(record.example, layout_, chosenObjects(record), pending_);
}

Result<bool> StepApplier::run(Record& record, const op::LabelObjects& op) {
  const ClassTarget target =
      targetOf(step_.after->labelMaps.forShard(record.place.shard).objects, op.label, step_.edit);
  std::vector<std::optional<ClassTarget>> targets;
  for (const std::uint8_t chosen : chosenObjects(record))
    targets.push_back(chosen != 0 ? std::optional(target) : std::nullopt);
  return setObjectClasses(record.example, layout_, targets, pending_);
}

Result<bool> StepApplier::run(Record& record, const op::DeleteObject& op) {
  RL_ASSIGN(const ObjectPlace place, locateObject(record.example, layout_, op.object));
  ObjectEditor editor({record.example, place.step}, layout_, pending_);
  Mask doomed(editor.count());
  doomed[place.index] = 1;
  return editor.remove(doomed).map([] { return true; });
}

Result<bool> StepApplier::run(Record& record, const op::DeleteClass& /*op*/) {
  const ClassRewrite& ofObjects = step_.classes.rewriteFor(mapsOf(record).objects);
  Mask doomed = chosenObjects(record);
  const std::vector<Object>& objects = annotations_.read(record.example, layout_, {}).objects;
  for (std::size_t i = 0; i < std::min(objects.size(), doomed.size()); ++i) {
    if (!ofObjects.find(objects[i].label.id, objects[i].label.name)) doomed[i] = 0;
  }
  RL_ASSIGN(bool matched, removeObjects(record.example, layout_, doomed, pending_));
  if (where_ && !where_->matches(record, *step_.before)) return matched;
  const FrameFeatures context{record.example, std::nullopt};
  const ClassLists labels(context, layout_[Role::LabelId], layout_[Role::LabelText]);
  if (labels.removeMatches(step_.classes.rewriteFor(mapsOf(record).image), pending_)) {
    // A classifier's parser needs exactly one label, so a record cannot simply be left without.
    if (labels.size() == 1 && !layout_.hasBoxes()) {
      pending_.discard();
      record.dropped = true;
      return true;
    }
    RL_TRY(checkLabelSiblings(record.example, layout_, labels.size(), labels.size() - 1));
    matched = true;
  }
  for (const std::string& key : layout_.classIdLists)
    matched = ClassLists(context, key, kNoKey).removeMatches(ofObjects, pending_) || matched;
  return matched;
}

Result<bool> StepApplier::run(Record& record, const op::SetObject& op) {
  RL_ASSIGN(const ObjectPlace place, locateObject(record.example, layout_, op.object));
  ObjectEditor editor({record.example, place.step}, layout_, pending_);
  if (op.box) RL_TRY(editor.setBox(place.index, *op.box));
  if (!op.label) return true;
  std::vector<std::optional<ClassTarget>> targets(editor.count());
  targets[place.index] = targetOf(step_.after->labelMaps.forShard(record.place.shard).objects, *op.label, step_.edit);
  return editor.setClasses(targets).map([] { return true; });
}

Result<bool> StepApplier::run(Record& record, const op::AddObject& op) {
  ObjectPlace place;
  if (op.copyOf) {
    RL_ASSIGN(place, locateObject(record.example, layout_, *op.copyOf));
  } else if (layout_.frames) {
    place.step = objectStepOf(record.example, layout_, op.frame);
    if (!place.step || op.frame >= frameCount(record.example, layout_))
      return fail("frame {} has no place for boxes", op.frame);
  }
  const LabelMap* map = step_.after->labelMaps.forShard(record.place.shard).objects;
  return ObjectEditor({record.example, place.step}, layout_, pending_)
      .add(op.box, op.label ? std::optional(targetOf(map, *op.label, step_.edit)) : std::nullopt,
           op.copyOf ? std::optional(place.index) : std::nullopt)
      .map([] { return true; });
}

Result<bool> StepApplier::run(Record& record, const op::SetImageLabels& op) {
  const FrameFeatures context{record.example, std::nullopt};
  if (layout_[Role::LabelId].empty() && layout_[Role::LabelText].empty())
    return fail("this dataset's layout has no image labels");
  RL_TRY(checkLabelSiblings(record.example, layout_,
                            ClassLists(context, layout_[Role::LabelId], layout_[Role::LabelText]).size(),
                            op.labels.size()));
  std::vector<ClassTarget> labels;
  for (const std::string& title : op.labels)
    labels.push_back(targetOf(step_.after->labelMaps.forShard(record.place.shard).image, title, step_.edit));
  return setImageLabels(record.example, layout_, labels, pending_).map([] { return true; });
}

}  // namespace rl
