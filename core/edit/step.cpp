#include "core/edit/step.h"

#include <atomic>
#include <chrono>
#include <mutex>

#include "core/dataset/added_files.h"
#include "core/query/class_terms.h"

namespace rl {
namespace {

bool isWholeDataset(const ScopePtr& scope, const Dataset& dataset) {
  return !scope || scope->records().size() == dataset.index.size();
}

/// `layouts`, but for the files in the edit's reach that were read by others when it was made.
Layouts layoutsOfItsTime(const Edit& edit, Layouts layouts, const Dataset& dataset) {
  for (std::size_t shard = 0; edit.layout && shard < dataset.shards.size(); ++shard) {
    const RecordSet::Run records = dataset.index.recordsOfShard(shard);
    if (records.first == records.end || !edit.reachesAnyOf(records)) continue;
    const auto other = std::ranges::find_if(
        edit.otherLayouts, [&](const LayoutOfRecords& each) { return each.records.intersects(records); });
    layouts.assign(shard, other == edit.otherLayouts.end() ? *edit.layout : other->layout);
  }
  return layouts;
}

LabelMaps withoutMapsFrom(std::size_t end, LabelMaps maps) {
  maps.maps.resize(end);
  for (LabelMaps::Use& use : maps.useByShard) use = use.objects >= end ? LabelMaps::Use() : use;
  return maps;
}

/// Most edits leave the schema alone, and ten thousand of them should share one.
SchemaPtr schemaOf(const SchemaPtr& earlier, const Layouts& layouts, const LabelMaps& maps) {
  if (layouts == earlier->layouts && maps.maps == earlier->labelMaps.maps) return earlier;
  return std::make_shared<Schema>(Schema{layouts, maps});
}

/// Leaves an edit only those of its circumstances that differ from the present ones in a way that matters.
void forgetNeedlessCircumstances(Edit& edit, const Layouts& layouts, const Dataset& dataset) {
  const bool setsLayout = edit.traits().target == OpTraits::Target::Layouts;
  if (setsLayout || (edit.layout && layoutsOfItsTime(edit, layouts, dataset) == layouts)) {
    edit.layout = nullptr;
    edit.otherLayouts.clear();
  }
  if (!edit.scope) return;
  const bool needless = dependsOnPlaces(edit) ? edit.scope->parts() == Scope(dataset).parts()
                                              : edit.records || isWholeDataset(edit.scope, dataset);
  if (needless || (setsLayout && layouts.all().size() == 1)) edit.scope = nullptr;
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

Filter boundFilterOf(const Edit& edit) {
  Filter where = edit.where.boundTo(edit.resolved.answers.value_or(std::vector<RecordSet>()));
  if (edit.resolved.names) where = withNamesLikeIds(where, *edit.resolved.names);
  return edit.scope ? edit.scope->bind(where) : where;
}

}  // namespace

void SchemaPlan::changeLayouts(const std::function<void(Layout&)>& change) {
  if (!edit.coversEverything()) return;
  const auto isCovered = [&](std::size_t shard) {
    return !edit.scope || edit.scope->covers(dataset.index.recordsOfShard(shard));
  };
  layouts.change(dataset.shards.size(), isCovered, std::cref(change));
}

Result<> SchemaPlan::checkIdsMayChange() const {
  for (const Layout& layout : layouts.all()) {
    if (const std::string& key = layout[Role::ClassMask]; dataset.hasKey(key))
      return fail("the class masks in \"{}\" hold class ids, which cannot be rewritten", printable(key));
  }
  return {};
}

bool dependsOnPlaces(const Edit& edit) {
  return asksAboutPlaces(edit.where) || edit.traits().usesRecordNumbers;
}

void noteLayouts(Edit& edit, const Layouts& layouts, std::span<const RecordSet::Run> files) {
  edit.layout = std::make_shared<Layout>(layouts.main());
  edit.otherLayouts.clear();
  for (const Layout& other : layouts.all().subspan(1)) edit.otherLayouts.push_back({other});
  for (std::size_t file = 0; file < files.size(); ++file) {
    if (const std::size_t index = layouts.indexOf(file); index > 0)
      edit.otherLayouts[index - 1].records.insert(files[file]);
  }
}

Result<StepPtr> makeStep(Edit edit, const SchemaPtr& schema, const DatasetPtr& shared) {
  static std::atomic<std::uint64_t> revisions = 0;
  const Dataset& dataset = *shared;
  if (edit.traits().takesNoFilter && !edit.coversEverything())
    return fail("this step is about the whole dataset, and takes no filter or selection");
  RL_TRY(edit.op.validate(edit));
  forgetNeedlessCircumstances(edit, schema->layouts, dataset);
  edit.stamp = stampAfterAllOthers(edit.stamp);

  SchemaPlan plan{.edit = edit, .dataset = dataset, .layouts = schema->layouts};
  RL_ASSIGN(plan.classes, planClasses(edit, *schema, dataset));
  RL_TRY(edit.op.plan(plan));
  if (plan.classes.changesIds()) RL_TRY(plan.checkIdsMayChange());

  Layouts read = layoutsOfItsTime(edit, schema->layouts, dataset);
  if (edit.resolved.lists) {
    for (Layout& layout : read.all()) layout = edit.resolved.lists->addedTo(std::move(layout));  // for this step alone
  }
  auto step = std::make_shared<Step>();
  ClassPlan& classes = plan.classes;
  step->withBorrowedMaps = schemaOf(schema, read, classes.after);
  if (edit.traits().borrowsLabelMap) {
    const std::size_t own = schema->labelMaps.maps.size() + classes.forks;
    classes.before = withoutMapsFrom(own, std::move(classes.before));
    classes.after = withoutMapsFrom(own, std::move(classes.after));
  }
  step->before =
      schemaOf(classes.before.maps == classes.after.maps ? step->withBorrowedMaps : schema, read, classes.before);
  step->after = schemaOf(read == schema->layouts ? step->withBorrowedMaps : schema, plan.layouts, classes.after);
  if (plan.grown) {
    step->after = std::make_shared<Schema>(withAddedShards(*step->after, *plan.grown));
    step->grownFrom = shared;
    step->grown = std::move(plan.grown);
  }
  classes.before = classes.after = {};  // the schemas hold them now
  step->classes = std::move(classes);
  step->revision = ++revisions;
  step->where = boundFilterOf(edit);
  step->reachesAllRecords =
      !edit.records || edit.resolved.classes || !edit.resolved.added.empty() || plan.layouts != schema->layouts;
  step->edit = std::move(edit);
  step->traits = step->edit.traits();
  return step;
}

}  // namespace rl
