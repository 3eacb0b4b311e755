#include "core/edit/ops/split_ops.h"

#include "core/dataset/added_files.h"
#include "core/dataset/open/shard_name.h"
#include "core/edit/resolve.h"

namespace rl {

Result<> op::checkSplitName(std::string_view split) {
  const auto isPlain = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  if (split.empty()) return fail("a split needs a name");
  if (!std::ranges::all_of(split, isPlain))
    return fail("the split \"{}\" may have only letters, digits and _ in its name", printable(split));
  return {};
}

Result<> op::MoveToSplit::validate(const Edit& /*edit*/) const {
  return checkSplitName(split);
}

Result<> op::MoveToSplit::resolve(Edit& /*edit*/, EditResolver& /*resolver*/) {
  split = canonicalSplit(split).value_or(split);
  return {};
}

Result<bool> op::MoveToSplit::apply(Record& record, StepApplier& applier) const {
  if (record.splitIn(applier.dataset) == split) return false;
  record.movedTo = split == applier.dataset.shards[record.place.shard].split ? "" : split;
  return true;
}

Result<> op::AddRecords::validate(const Edit& /*edit*/) const {
  return split.empty() ? Result<>() : checkSplitName(split);
}

Result<> op::AddRecords::resolve(Edit& edit, EditResolver& /*resolver*/) {
  edit.scope = nullptr;  // it concerns its own records, whatever else is open
  return {};
}

Result<> op::AddRecords::plan(SchemaPlan& schema) const {
  Job job;
  RL_ASSIGN(schema.grown, withAddedFile(schema.dataset, file, split, job));
  if (schema.grown->index.size() - schema.dataset.index.size() != count)
    return failAt(schema.grown->shards.back().path, "it should hold {}", countOf(count, "record"));
  const Layout& model = schema.layouts.forShard(*schema.grown->shards.back().model);
  const auto essenceOf = [](const Layout& each) {
    return std::tie(each.keys, each.boxKeys, each.boxOrder, each.boxUnits);
  };
  if (essenceOf(model) != essenceOf(layout))
    return fail("its records were written in another layout than this dataset's");
  return {};
}

/// The label map may give the classes other ids by now than when the file was written.
Result<bool> op::AddRecords::apply(Record& record, StepApplier& applier) const {
  if (record.place.shard + 1 != applier.step.grown->shards.size()) return false;
  const Layout& own = applier.step.after->layouts.forShard(record.place.shard);
  const auto targetOf = [&](const ClassRef& label, const LabelMap* RecordLabelMaps::* map) {
    const auto known = std::ranges::find(classes, label.id, &ClassIds::value_type::second);
    if (known == classes.end()) return std::optional<ClassTarget>();
    ClassTarget target = applier.targetOf(record, known->first, map);
    return target.id && target.id != label.id ? std::optional(std::move(target)) : std::nullopt;
  };
  const Annotations& found = applier.annotations.read(record.example, own, {});
  if (!own.hasBoxes() && !found.labels.empty()) {
    std::vector<ClassTarget> labels;
    for (const ClassRef& label : found.labels)
      labels.push_back(
          targetOf(label, &RecordLabelMaps::image).value_or(ClassTarget{label.id, std::string(label.name)}));
    RL_TRY(setImageLabels(record.example, own, labels, applier.pending));
  }
  std::vector<std::optional<ClassTarget>> targets;
  for (const Object& object : found.objects) targets.push_back(targetOf(object.label, &RecordLabelMaps::objects));
  RL_TRY(setObjectClasses(record.example, own, targets, applier.pending));
  return true;
}

}  // namespace rl
