#include "core/edit/step_applier.h"

#include "core/edit/changes/record_changes.h"
#include "core/tensor/encodings/rewrite.h"

namespace rl {
namespace {

bool hasKey(const Example& example, const std::string& key) {
  return example.find(key) || example.findList(key);
}

Result<FeatureValues> spliced(const FeatureView* feature, const op::SetFeature& set) {
  if (!feature || *set.index > feature->size()) return fail("\"{}\" has no value {}", printable(set.key), *set.index);
  FeatureValues values = feature->kind() == FeatureKind::None ? emptyValues(kindOf(set.values)) : feature->values();
  if (kindOf(values) != kindOf(set.values)) {
    return fail("\"{}\" holds {}, not {}", printable(set.key), kFeatureKindNames[kindOf(values)],
                kFeatureKindNames[kindOf(set.values)]);
  }
  visitList(values, [&]<typename List>(List& list) {
    auto at = list.begin() + static_cast<std::ptrdiff_t>(std::min(*set.index, list.size()));
    if (at != list.end()) at = list.erase(at);
    list.insert(at, std::get<List>(set.values).begin(), std::get<List>(set.values).end());
  });
  return values;
}

/// A record keeps the image that it names when the name is edited.
void noteImageName(Record& record, const Layout& layout, const std::string& key, FormerImageName::Change change) {
  FormerImageName& former = record.formerImageName;
  const FeatureView* name = key == layout[Role::ImagePath] ? record.example.find(key) : nullptr;
  if (!name || (!former.path.empty() && change == FormerImageName::Change::Rewritten)) return;
  if (former.path.empty()) former.path = name->firstBytes().value_or("");
  former.change = change;
}

}  // namespace

StepApplier::StepApplier(const Step& step, const Dataset& dataset) : step_(step), layout_(step.before->layouts.main()) {
  static const RecordSet noRecords;
  const Edit& edit = step.edit;
  if (!edit.where.empty())
    where_.emplace(step.where, dataset, edit.resolved.reviewed ? *edit.resolved.reviewed : noRecords);
  if (const auto* replace = std::get_if<op::RegexReplace>(&edit.op)) regex_ = Regex::compile(replace->pattern).value();
  if (step.rules) fixer_.emplace(step, dataset);
}

Result<bool> StepApplier::apply(Record& record) {
  const Edit& edit = step_.edit;
  if (!edit.reaches(record.id)) return false;
  const bool wholeRecords =
      std::holds_alternative<op::DropRecords>(edit.op) || std::holds_alternative<op::RestoreRecords>(edit.op);
  // Nothing in a damaged record can be believed, so it can only be dropped, and only by name.
  if (!record.damage.empty() && !(wholeRecords && edit.records && !where_)) return false;
  const bool ofAnyPayload = wholeRecords || fixer_ || std::holds_alternative<op::SetTensorValue>(edit.op);
  if (record.example.kind() == PayloadKind::Other && !ofAnyPayload) return false;

  const bool asksEachObject = std::holds_alternative<op::DropObjects>(edit.op) ||
                              std::holds_alternative<op::LabelObjects>(edit.op) ||
                              std::holds_alternative<op::DeleteClass>(edit.op) || edit.resolved.renames;
  if (where_ && !asksEachObject && !where_->matches(record, *step_.before)) return false;
  pending_.discard();
  Result<bool> matched = std::visit([&](const auto& op) { return run(record, op); }, edit.op);
  if (matched) pending_.commit(record.example);
  return matched;
}

Result<bool> StepApplier::run(Record& record, const op::RegexReplace& op) {
  bool matched = false;
  if (step_.edit.resolved.renames) {
    RL_ASSIGN(matched, rewriteClasses(record));
    if (!matched && where_ && !where_->matches(record, *step_.before)) return false;
  } else {
    RL_TRY(forEachOccurrence(record.example, op.key, [&](const FeatureView& feature, std::optional<std::size_t> step) {
      if (feature.kind() != FeatureKind::Bytes) return Result<>();
      FeatureValues values = feature.values();
      bool replaced = false;
      for (std::string& value : std::get<BytesValues>(values))
        replaced = regex_->replace(value, op.rewrite, op.global) || replaced;
      if (replaced) noteImageName(record, layout_, op.key, FormerImageName::Change::Rewritten);
      if (replaced) pending_.set(op.key, step, std::move(values));
      matched = matched || replaced;
      return Result<>();
    }));
  }
  if (!op.flag.empty()) pending_.set(op.flag, std::nullopt, IntValues{matched ? 1 : 0});
  return matched;
}

Result<bool> StepApplier::run(Record& record, const op::SetFeature& op) {
  const auto steps = record.example.findList(op.key);
  if (op.step && *op.step > (steps ? steps->size() : 0))
    return fail("\"{}\" has no step {}", printable(op.key), *op.step);
  if (!op.step && steps && !record.example.find(op.key))
    return fail("\"{}\" is a feature list; say which step", printable(op.key));
  FeatureValues values = op.values;
  if (op.index) {
    RL_ASSIGN(values, spliced(FrameFeatures{record.example, op.step}.find(op.key), op));
  }
  noteImageName(record, layout_, op.key, FormerImageName::Change::Set);
  pending_.set(op.key, op.step, std::move(values));
  return true;
}

Result<bool> StepApplier::run(Record& record, const op::SetTensorValue& op) {
  if (op.key.empty()) {
    RL_ASSIGN(const std::string payload, withTensorValue(record.example.payload(), op.element, op.value));
    record.example.replacePayload(payload);
    return true;
  }
  const FeatureView* feature = FrameFeatures{record.example, op.step}.find(op.key);
  if (!feature || feature->kind() != FeatureKind::Bytes || op.index >= feature->size())
    return fail("\"{}\" has no bytes value {}", printable(op.key), op.index);
  FeatureValues values = feature->values();
  std::string& tensor = std::get<BytesValues>(values)[op.index];
  RL_ASSIGN(tensor, withTensorValue(tensor, op.element, op.value));
  pending_.set(op.key, op.step, std::move(values));
  return true;
}

Result<bool> StepApplier::run(Record& record, const op::RenameFeature& op) {
  if (op.key == op.to || !hasKey(record.example, op.key)) return false;
  if (hasKey(record.example, op.to))
    return fail("it has a feature \"{}\" already; delete that first", printable(op.to));
  record.example.rename(op.key, op.to);
  return true;
}

Result<bool> StepApplier::run(Record& record, const op::DeleteFeature& op) {
  if (!hasKey(record.example, op.key)) return false;
  record.example.remove(op.key);
  return true;
}

Result<bool> StepApplier::run(Record& record, const op::CastFeature& op) {
  return castFeature(record.example, op.key, op.to, pending_);
}

Result<bool> StepApplier::run(Record& record, const op::FixFindings& /*op*/) {
  bool rewritten = false;
  if (step_.edit.resolved.renames || step_.classes.rewritesRecords()) {
    rewritten = rewriteClasses(record).value_or(false);
    pending_.commit(record.example);
  }
  return fixer_->fix(record).map([&](bool fixed) { return fixed || rewritten; });
}

}  // namespace rl
