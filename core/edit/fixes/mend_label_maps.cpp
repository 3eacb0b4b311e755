#include "core/edit/fixes/fix.h"
#include "core/layout/object_lists.h"

namespace rl {
namespace {

bool isBackground(const LabelClass& entry) {
  return entry.name == "background" || entry.displayName == "background";
}

/// A class whose id the trainer refuses or ignores moves to a free one, and its records follow. Of a repeated name the
/// last entry stays, as in the trainer.
LabelMapPtr validMap(const LabelMap& map, bool reservesZero, ClassRewrite& rewrite) {
  std::vector<LabelClass> classes;
  std::set<std::int64_t> taken;
  std::int64_t next = nextFreeId(map.classes());
  std::map<std::string_view, const LabelClass*> lastByName;
  for (const LabelClass& stored : map.classes()) lastByName[stored.name] = &stored;
  for (const LabelClass& stored : map.classes()) {
    if (!stored.name.empty() && lastByName[stored.name] != &stored) continue;
    LabelClass& entry = classes.emplace_back(stored);
    if (entry.name.empty())
      entry.name = entry.displayName.empty() ? fmt::format("class_{}", entry.id) : entry.displayName;
    if (entry.id < 0 || (entry.id == 0 && reservesZero && !isBackground(entry)) || !taken.insert(entry.id).second)
      entry.id = next++;
  }
  auto valid = std::make_shared<LabelMap>(std::move(classes), map.file().rewritten());
  for (const LabelClass& stored : map.classes()) {
    const LabelClass* now = valid->findName(stored.title());
    if (!now || now->id == stored.id) continue;
    rewrite.byText[stored.name] = rewrite.byText[stored.title()] = {now->id};
    if (!valid->findId(stored.id)) rewrite.byIdWithoutText.emplace(stored.id, ClassTarget{now->id});
  }
  return valid;
}

Result<> planValidMaps(SchemaPlan& schema, const FixTargets& /*targets*/, Profile profile) {
  ClassPlan& classes = schema.classes;
  for (std::size_t i = 0; i < classes.before.maps.size(); ++i) {
    LabelMapPtr& map = classes.after.maps[i];
    if (!labelMapFaults(*map, profile).empty())
      map = validMap(*map, concerns(Check::LabelZero, profile), classes.rewrites[i]);
  }
  return {};
}

/// The step's class plan does all the work.
Result<bool> leaveToClassPlan(const FixApplying& /*fix*/) {
  return false;
}

Result<> resolveMerges(FixResolving& fix) {
  fix.resolved.renames.emplace();
  for (const GeneralFinding& finding : fix.findings.survey->general) {
    if (finding.check == fix.check && !fix.findings.isDismissed(finding))
      fix.resolved.renames->push_back({finding.subject, finding.mergeInto});
  }
  return {};
}

/// A map that starts at 1 is right already, and it is the records that count from 0.
LabelMapPtr withShiftedIds(const LabelMapPtr& map) {
  if (const LabelClass* zero = map->findId(0); !zero || isBackground(*zero)) return map;
  std::vector<LabelClass> classes = map->classes();
  for (LabelClass& entry : classes) ++entry.id;
  return withClasses(map, std::move(classes));
}

/// The files in which id 0 is a fault, and any others that must follow a label map that they share with those.
void chooseAllThatCountFromZero(FixResolving& fix) {
  if (fix.records.empty()) return;
  const RecordSet faulty = fix.records = fix.recordsWhere([&](const AuditRules& rules) { return rules.on[fix.check]; });
  const LabelMaps& maps = fix.findings.rules->schema->labelMaps;
  std::map<std::size_t, RecordSet> users;
  for (std::size_t shard = 0; shard < maps.useByShard.size(); ++shard) {
    if (const auto map = maps.useByShard[shard].objects)
      users[*map].insert(fix.findings.source->dataset().index.recordsOfShard(shard));
  }
  for (const auto& [map, records] : users) {
    const bool usedByFaulty =
        std::ranges::any_of(records.runs(), [&](RecordSet::Run run) { return faulty.intersects(run); });
    if (usedByFaulty && withShiftedIds(maps.maps[map]) != maps.maps[map]) fix.records.insert(records);
  }
  fix.records.erase(fix.findings.dismissals->records[fix.check]);
}

Result<> planShiftedMaps(SchemaPlan& schema, const FixTargets& targets, Profile /*profile*/) {
  std::set<std::size_t> shifted;
  for (std::size_t shard = 0; shard < schema.dataset.shards.size() && schema.edit.coversEverything(); ++shard) {
    const auto map = schema.classes.before.useByShard[shard].objects;
    const RecordSet::Run records = schema.dataset.index.recordsOfShard(shard);
    if (map && targets.records.intersects(records)) shifted.insert(*map);
  }
  for (const std::size_t map : shifted) schema.classes.after.maps[map] = withShiftedIds(schema.classes.after.maps[map]);
  return schema.checkIdsMayChange();
}

Result<bool> shiftIds(const FixApplying& fix) {
  return addToIds(fix, 1);
}

}  // namespace

bool addToIds(const FixApplying& fix, std::int64_t offset) {
  const auto shift = [&](const std::string& key, std::optional<std::size_t> step) {
    const FeatureView* ids = FrameFeatures{fix.record.example, step}.find(key);
    if (!ids || !ids->isNumeric() || ids->size() == 0) return false;
    FeatureValues values = ids->values();
    std::vector<double> numbers;
    ids->readNumbers(numbers);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i] >= 0 && numbers[i] < 1e15) putNumber(values, i, numbers[i] + static_cast<double>(offset));
    }
    fix.applier.pending.set(key, step, std::move(values));
    return true;
  };
  bool matched = !fix.layout.hasBoxes() && shift(fix.layout[Role::LabelId], std::nullopt);
  for (const auto step : objectSteps(fix.record.example, fix.layout))
    matched = shift(fix.layout[Role::ObjectId], step) || matched;
  for (const std::string& key : fix.layout.classIdLists) matched = shift(key, std::nullopt) || matched;
  return matched;
}

const FixInfo fixes::kWriteMap{.name = "write-map",
                               .title = "Write a valid map",
                               .mends = {{Check::LabelMapInvalid, Safe}},
                               .needsAudit = {Check::LabelMapInvalid},
                               .renumbersClasses = true,
                               .plan = planValidMaps,
                               .apply = leaveToClassPlan};

const FixInfo fixes::kMerge{.name = "merge",
                            .title = "Merge",
                            .mends = {{Check::LabelSimilar, Usual}},
                            .needsAudit = {Check::LabelSimilar},
                            .resolve = resolveMerges,
                            .apply = leaveToClassPlan};

const FixInfo fixes::kShiftIds{.name = "shift-ids",
                               .title = "Shift all ids",
                               .mends = {{Check::LabelZero, Other}},
                               .wholeDataset = true,
                               .renumbersClasses = true,
                               .choose = chooseAllThatCountFromZero,
                               .plan = planShiftedMaps,
                               .apply = shiftIds};

}  // namespace rl
