#include "core/edit/step.h"

#include <atomic>
#include <chrono>
#include <mutex>

#include "core/edit/fix_plan.h"
#include "core/layout/inference/known_layouts.h"
#include "core/query/class_terms.h"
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

bool isWholeDataset(const ScopePtr& scope, const Dataset& dataset) {
  return !scope || scope->records().size() == dataset.index.size();
}

Layout layoutAfter(const Edit& edit, Layout layout, const Dataset& dataset) {
  if (const auto* set = std::get_if<op::SetLayout>(&edit.op)) return set->layout;
  if (!edit.coversEverything() || !isWholeDataset(edit.scope, dataset)) return layout;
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

LabelMaps withoutMapsFrom(std::size_t end, LabelMaps maps) {
  maps.maps.resize(end);
  for (LabelMaps::Use& use : maps.useByShard) use = use.objects >= end ? LabelMaps::Use() : use;
  return maps;
}

/// Most edits leave the schema alone, and ten thousand of them should share one.
SchemaPtr schemaOf(const SchemaPtr& earlier, Layout layout, const LabelMaps& maps) {
  if (layout == earlier->layouts.main() && maps.maps == earlier->labelMaps.maps) return earlier;
  return std::make_shared<Schema>(Schema{std::move(layout), maps});
}

/// Leaves an edit only those of its circumstances that differ from the present ones in a way that matters.
void forgetNeedlessCircumstances(Edit& edit, const Layout& layout, const Dataset& dataset) {
  const bool setsLayout = std::holds_alternative<op::SetLayout>(edit.op);  // which all files share
  if (edit.layout && (setsLayout || *edit.layout == layout)) edit.layout = nullptr;
  if (!edit.scope) return;
  const bool needless = dependsOnPlaces(edit) ? edit.scope->parts() == Scope(dataset).parts()
                                              : edit.records || isWholeDataset(edit.scope, dataset);
  if (needless || setsLayout) edit.scope = nullptr;
}

/// The time, but later than any stamp that this process has seen, even if the clock has been set back.
std::int64_t stampAfterAllOthers(std::int64_t own) {
  static std::mutex mutex;
  static std::int64_t latest = 0;
  const std::scoped_lock lock(mutex);
  const std::int64_t now = std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
  if (own == 0) own = now > latest ? now : latest + 1 + now % 1'000'003;
  latest = std::max(latest, own);
  return own;
}

}  // namespace

bool dependsOnPlaces(const Edit& edit) {
  return asksAboutPlaces(edit.where) || makesFix(edit, Fix::Renumber);
}

Result<StepPtr> makeStep(Edit edit, const SchemaPtr& schema, const Dataset& dataset) {
  static std::atomic<std::uint64_t> revisions = 0;
  RL_TRY(checkEdit(edit));
  forgetNeedlessCircumstances(edit, schema->layouts.main(), dataset);
  edit.stamp = stampAfterAllOthers(edit.stamp);
  RL_ASSIGN(ClassPlan classes, planClasses(edit, *schema, dataset));
  Layout layout = edit.layout ? *edit.layout : schema->layouts.main();
  if (edit.resolved.lists) layout = edit.resolved.lists->addedTo(std::move(layout));  // for this step alone
  AuditRulesPtr rules = rulesOfFix(edit, layout, classes);
  if (borrowsLabelMap(edit)) {
    const std::size_t own = schema->labelMaps.maps.size();
    classes.before = withoutMapsFrom(own + classes.forks, std::move(classes.before));
    classes.after = withoutMapsFrom(own + classes.forks, std::move(classes.after));
  }
  SchemaPtr before = schemaOf(schema, layout, classes.before);
  // Boxes that were shown as pixels are fractions once divided, and one layout cannot describe both.
  const bool changesUnits = rules && rules->overridesUnits() && makesFix(edit, Fix::Divide);
  if (changesUnits && !edit.coversEverything())
    return fail("the whole dataset's boxes are in pixels, so they must all be divided at once");
  const Layout& shown = changesUnits && isWholeDataset(edit.scope, dataset) ? rules->layout : schema->layouts.main();
  SchemaPtr after =
      schemaOf(layout == schema->layouts.main() ? before : schema, layoutAfter(edit, shown, dataset), classes.after);
  Filter where = edit.where.boundTo(edit.resolved.answers.value_or(std::vector<RecordSet>()));
  if (edit.resolved.names) where = withNamesLikeIds(where, *edit.resolved.names);
  if (edit.scope) where = edit.scope->bind(where);
  classes.before = classes.after = {};  // the two schemas hold them now
  return std::make_shared<Step>(Step{std::move(edit), std::move(before), std::move(after), std::move(classes),
                                     ++revisions, std::move(where), std::move(rules)});
}

}  // namespace rl
