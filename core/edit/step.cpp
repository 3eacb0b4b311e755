#include "core/edit/step.h"

#include <atomic>

#include "core/edit/fix_plan.h"
#include "core/layout/known_layouts.h"
#include "core/query/regex.h"

namespace rl {
namespace {

Result<> checkKey(const std::string& key) {
  if (key.empty()) return fail("a feature needs a key");
  if (!isUtf8(key)) return fail("the key \"{}\" is not UTF-8, and protobuf would refuse the record", printable(key));
  return {};
}

Result<> checkEdit(const Edit& edit) {
  const auto wholeDataset = [&]() -> Result<> {
    if (!edit.coversEverything()) return fail("this step is about the whole dataset, and takes no filter or selection");
    return {};
  };
  return std::visit(Overloaded{
                        [](const op::RegexReplace& op) -> Result<> {
                          RL_ASSIGN(const Regex regex, Regex::compile(op.pattern));
                          if (!op.flag.empty() && op.flag == op.key)
                            return fail("the flag would overwrite the feature");
                          if (!op.flag.empty()) RL_TRY(checkKey(op.flag));
                          return regex.checkRewrite(op.rewrite);
                        },
                        [](const op::SetFeature& op) { return checkKey(op.key); },
                        [](const op::RenameFeature& op) { return checkKey(op.to); },
                        [](const op::CastFeature& op) -> Result<> {
                          if (op.to == FeatureKind::None) return fail("cast to bytes, float or int64");
                          return {};
                        },
                        [&](const op::FixFindings&) -> Result<> {
                          const auto hasFixes = [](const FoundRecordsOfCheck& each) {
                            return !infoOf(each.check).fixes.empty();
                          };
                          if (!edit.resolved.found || !std::ranges::all_of(*edit.resolved.found, hasFixes))
                            return fail("\"found\" names a check that has no fix");
                          return {};
                        },
                        [&](const op::Renumber&) { return wholeDataset(); },
                        [&](const op::MergeLabels&) { return wholeDataset(); },
                        [&](const op::SetLayout&) { return wholeDataset(); },
                        [](const auto&) { return Result<>(); },
                    },
                    edit.op);
}

/// A role follows its feature to a new key, so that renaming a key does not make the boxes vanish.
Layout followRename(Layout layout, const op::RenameFeature& rename) {
  const auto follow = [&](std::string& key) { key = key == rename.key ? rename.to : key; };
  for (std::string& key : layout.keys) follow(key);
  for (std::string& key : layout.boxKeys) follow(key);
  for (std::string& key : layout.classIdLists) follow(key);
  for (ObjectList& list : layout.objectLists) follow(list.key);
  return layout;
}

/// A layout gives no role to a class list that mostly holds the wrong type. Once cast, the list has its role again.
Layout layoutAfterCasts(Layout layout, std::span<const op::CastFeature> casts) {
  const KnownLayout* known = findKnownLayout(layout.name);
  for (const op::CastFeature& cast : casts) {
    for (ObjectList& list : layout.objectLists) list.kind = list.key == cast.key ? cast.to : list.kind;
    const bool isText = cast.to == FeatureKind::Bytes;
    const Role role = isText ? Role::ObjectText : Role::ObjectId;
    const Role other = isText ? Role::ObjectId : Role::ObjectText;
    if (!known || known->layout[role] != cast.key || !layout[role].empty()) continue;
    layout[role] = cast.key;
    if (layout[other] == cast.key) layout[other] = known->layout[other];
  }
  return layout;
}

Layout layoutAfter(const Edit& edit, Layout layout) {
  if (const auto* set = std::get_if<op::SetLayout>(&edit.op)) return set->layout;
  if (!edit.coversEverything()) return layout;
  if (const auto* rename = std::get_if<op::RenameFeature>(&edit.op)) return followRename(std::move(layout), *rename);
  if (const auto* deletion = std::get_if<op::DeleteFeature>(&edit.op)) {
    std::erase_if(layout.objectLists, [&](const ObjectList& list) { return list.key == deletion->key; });
  }
  if (const auto* cast = std::get_if<op::CastFeature>(&edit.op)) return layoutAfterCasts(std::move(layout), {cast, 1});
  return layoutAfterCasts(std::move(layout), edit.resolved.casts);
}

/// A fix judges records as the step leaves the label maps, unless it is the one to add what they lack.
AuditRulesPtr rulesOfFix(const Edit& edit, const Layout& layout, const ClassPlan& classes) {
  const auto* fix = std::get_if<op::FixFindings>(&edit.op);
  if (!fix) return nullptr;
  auto schema = std::make_shared<Schema>(Schema{layout, fix->fix == Fix::AddToMap ? classes.before : classes.after});
  return std::make_shared<AuditRules>(std::move(schema),
                                      AuditSettings{fix->profile, fix->thresholds.value_or(Thresholds())});
}

/// Most edits leave the schema alone, and ten thousand of them should share one.
SchemaPtr schemaOf(const SchemaPtr& earlier, Layout layout, const LabelMaps& maps) {
  if (layout == earlier->layout && maps.maps == earlier->labelMaps.maps) return earlier;
  return std::make_shared<Schema>(Schema{std::move(layout), maps});
}

}  // namespace

Result<StepPtr> makeStep(Edit edit, const SchemaPtr& schema, const Dataset& dataset) {
  static std::atomic<std::uint64_t> revisions = 0;
  RL_TRY(checkEdit(edit));
  RL_ASSIGN(ClassPlan classes, planClasses(edit, *schema, dataset));
  const Layout layout = edit.resolved.lists ? edit.resolved.lists->addedTo(schema->layout) : schema->layout;
  AuditRulesPtr rules = rulesOfFix(edit, layout, classes);
  if (borrowsLabelMap(edit)) {
    classes.before = schema->labelMaps;
    classes.after.maps.resize(classes.before.maps.size());
    classes.after.useByShard = classes.before.useByShard;
  }
  SchemaPtr before = schemaOf(schema, schema->layout, classes.before);
  // Boxes that were shown as pixels are fractions once divided, and one layout cannot describe both.
  const bool changesUnits = rules && rules->overridesUnits() && makesFix(edit, Fix::Divide);
  if (changesUnits && !edit.coversEverything())
    return fail("the whole dataset's boxes are in pixels, so they must all be divided at once");
  SchemaPtr after = schemaOf(before, layoutAfter(edit, changesUnits ? rules->layout : schema->layout), classes.after);
  before = schemaOf(before, layout, before->labelMaps);  // the surveyed lists hold for this step alone
  Filter where = edit.where.boundTo(edit.resolved.answers.value_or(std::vector<RecordSet>()));
  classes.before = classes.after = {};  // the two schemas hold them now
  return std::make_shared<Step>(Step{std::move(edit), std::move(before), std::move(after), std::move(classes),
                                     ++revisions, std::move(where), std::move(rules)});
}

}  // namespace rl
