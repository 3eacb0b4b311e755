#include "core/edit/fix_plan.h"

#include <algorithm>

#include "core/edit/spare_copies.h"

namespace rl {
namespace {

RecordSet everyRecordOf(const Findings& findings) {
  return RecordSet(RecordSet::Run{RecordId(0), RecordId(findings.source->dataset().index.size())});
}

RecordSet recordsToFix(Check check, Fix fix, const Findings& findings) {
  RecordSet found = findings.recordsWith(check);
  if (fix == Fix::ShiftIds && !found.empty()) return everyRecordOf(findings);
  for (const BoxDiagnosis& diagnosis : findings.survey->norms.diagnoses) {
    if (diagnosis.conversion == fix) return diagnosis.records;
    // These boxes are wrong as a whole, and once clipped could no longer be converted.
    if (fix == Fix::Clip && diagnosis.check() == check) found.erase(diagnosis.records);
  }
  return found;
}

/// The classes that records use and their label maps lack, each with the id that the data gives it, if any.
std::vector<LabelClass> unknownClasses(const Findings& findings, const RecordSet& records,
                                       std::optional<std::size_t> object) {
  std::vector<LabelClass> unknown;
  std::set<std::string> seen;
  const auto consider = [&](const ClassVariant& variant, const LabelMap* map) {
    if (!map ||
        (variant.name.empty() ? !variant.id || map->findId(*variant.id) : map->findName(variant.name) != nullptr))
      return;
    const std::string name = variant.name.empty() ? fmt::format("class_{}", *variant.id) : variant.name;
    if (seen.insert(name).second) unknown.push_back({variant.id.value_or(-1), name});
  };
  for (const RecordId id : records.toVector()) {
    const CatalogChunk& chunk = *findings.chunks[findings.source->dataset().index.chunkOf(id)]->catalog;
    const RecordLabelMaps maps = findings.rules->schema->labelMaps.forShard(chunk.shard);
    const auto variants = chunk.classesOfObjects(id - chunk.first);
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (object.value_or(i) == i) consider(chunk.classes[variants[i]], maps.objects);
    }
    for (const std::uint32_t variant : chunk.classesOfImage(id - chunk.first)) {
      if (findings.rules->judgesImageLabels(maps)) consider(chunk.classes[variant], maps.image);
    }
  }
  return unknown;
}

/// Where the ids in the records are shifted against the label map, mending only those that the map lacks would give one
/// class the id that another still has.
RecordSet recordsWhoseIdsWouldClash(const Findings& findings) {
  RecordSet records;
  if (findings.tallies[Check::LabelMismatch].records == 0) return records;
  const auto forEachBox = [&](auto visit) {
    for (const auto& audited : findings.chunks) {
      const CatalogChunk& chunk = *audited->catalog;
      const LabelMap* map = findings.rules->schema->labelMaps.forShard(chunk.shard).objects;
      for (std::size_t row = 0; map && row < chunk.rows.size(); ++row) {
        for (const std::uint32_t index : chunk.classesOfObjects(row)) {
          const ClassVariant& variant = chunk.classes[index];
          const LabelClass* named = map->findName(variant.name);
          if (named && variant.id) visit(chunk.first + row, *map, *variant.id, named->id);
        }
      }
    }
  };
  std::map<std::pair<const LabelMap*, std::int64_t>, std::int64_t> strays;  // less the boxes that have the id by right
  forEachBox([&](RecordId, const LabelMap& map, std::int64_t id, std::int64_t right) {
    strays[{&map, id}] += id == right ? -1 : 1;
  });
  forEachBox([&](RecordId record, const LabelMap& map, std::int64_t id, std::int64_t right) {
    if (id != right && strays[{&map, right}] > 0) records.insert(record);
  });
  return records;
}

void resolveDetails(Edit& edit, Fix fix, const RecordSet& records, const Findings& findings) {
  Resolution& resolved = edit.resolved;
  const Norms& norms = findings.survey->norms;
  if (fix == Fix::Renumber) resolved.firstNumber = norms.highestSourceId + 1;
  if (fix == Fix::AddToMap)
    resolved.added = unknownClasses(findings, records, std::get<op::FixFindings>(edit.op).object);
  if (fix == Fix::Cast) {
    std::set<std::uint32_t> keys;
    for (const Finding& finding : findings.survey->findings) {
      if (finding.check == Check::FeatureType && records.contains(finding.record)) keys.insert(finding.subject);
    }
    for (const std::uint32_t key : keys) resolved.casts.push_back({norms.keys[key].key, norms.keys[key].kind});
  }
  if (fix != Fix::Merge) return;
  resolved.renames.emplace();
  for (const GeneralFinding& finding : findings.survey->general) {
    if (finding.check == Check::LabelSimilar && !findings.isDismissed(finding))
      resolved.renames->push_back({finding.subject, finding.mergeInto});
  }
}

std::int64_t nextFreeId(const std::vector<LabelClass>& classes) {
  std::int64_t next = 1;
  for (const LabelClass& each : classes) next = std::max(next, each.id + 1);
  return next;
}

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

LabelMapPtr withAdded(const LabelMapPtr& map, const std::vector<LabelClass>& added) {
  std::vector<LabelClass> classes = map->classes();
  std::int64_t next = std::max(nextFreeId(classes), map->numbersByLine() ? 0 : nextFreeId(added));
  std::set<std::int64_t> given;
  for (LabelClass entry : added) {
    if (map->findName(entry.name)) continue;
    if (entry.id < 1 || map->numbersByLine() || map->findId(entry.id) || !given.insert(entry.id).second)
      entry.id = next++;
    classes.push_back(std::move(entry));
  }
  return withClasses(map, std::move(classes));
}

/// A map that starts at 1 is right already, and it is the records that count from 0.
LabelMapPtr withShiftedIds(const LabelMapPtr& map) {
  if (const LabelClass* zero = map->findId(0); !zero || isBackground(*zero)) return map;
  std::vector<LabelClass> classes = map->classes();
  for (LabelClass& entry : classes) ++entry.id;
  return withClasses(map, std::move(classes));
}

}  // namespace

CheckSet checksFixedBy(const op::FixFindings& fix) {
  CheckSet checks{};
  for (const CheckInfo& each : allChecks())
    checks[each.check] = fix.check ? each.check == fix.check : each.firstFix == CheckInfo::FirstFix::GuessesNothing;
  return checks;
}

bool dropsCopies(Check check, Fix fix) {
  return fix == Fix::DropTrainingCopy || (fix == Fix::KeepOne && check != Check::BoxDuplicate);
}

bool standsAlone(Check check, Fix fix) {
  return fix != Fix::Cast && fix != Fix::Renumber && fix != Fix::AddToMap && fix != Fix::Merge &&
         fix != Fix::WriteMap && !dropsCopies(check, fix);
}

Result<std::uint64_t> resolveFix(Edit& edit, const Findings& findings, Job& job) {
  const auto& op = std::get<op::FixFindings>(edit.op);
  const CheckSet checks = checksFixedBy(op);
  RecordSet outOfReach = edit.records ? everyRecordOf(findings) : RecordSet();
  if (edit.records) outOfReach.erase(*edit.records);
  RecordSet unveiled;  // casting and dividing bring faults to light that could not be judged before
  std::uint64_t spared = 0;
  std::vector<FoundRecordsOfCheck>& found = edit.resolved.found.emplace();
  for (const CheckInfo& each : allChecks()) {
    if (!checks[each.check] || !findings.rules->on[each.check]) continue;
    const Fix fix = op.fix.value_or(each.fixes.front());
    RecordSet records = recordsToFix(each.check, fix, findings);
    if (each.subject == CheckInfo::Subject::Object || each.check == Check::BoxInPixels) records.insert(unveiled);
    records.erase(findings.dismissals->records[each.check]);
    if (!op.check && (each.check == Check::LabelZero || each.check == Check::LabelUnknown) && !records.empty())
      records.erase(recordsWhoseIdsWouldClash(findings));
    // The layout changes its units, so a record that stayed behind would be read wrongly.
    if (fix == Fix::Divide && findings.rules->overridesUnits() && !records.empty()) records = everyRecordOf(findings);
    records.erase(outOfReach);
    if (dropsCopies(each.check, fix)) {
      RL_ASSIGN(const RecordSet differing, copiesWithOwnLabels(findings, each.check, records, job));
      records.erase(differing);
      spared += differing.size();
    }
    if (each.check == Check::FeatureType || each.check == Check::BoxInPixels) unveiled.insert(records);
    if (records.empty() && (findings.tallies[each.check].general == 0 || !edit.coversEverything())) continue;
    resolveDetails(edit, fix, records, findings);
    found.push_back({each.check, std::move(records)});
  }
  return spared;
}

bool fixDeletesObjects(const Edit& edit) {
  return makesFix(edit, Fix::DropObject) ||
         (edit.resolved.found &&
          std::ranges::count(*edit.resolved.found, Check::BoxDuplicate, &FoundRecordsOfCheck::check) > 0);
}

bool makesFix(const Edit& edit, Fix fix) {
  const auto* op = std::get_if<op::FixFindings>(&edit.op);
  return op && edit.resolved.found && std::ranges::any_of(*edit.resolved.found, [&](const FoundRecordsOfCheck& each) {
           return op->fix.value_or(infoOf(each.check).fixes.front()) == fix;
         });
}

bool borrowsLabelMap(const Edit& edit) {
  return std::holds_alternative<op::FixFindings>(edit.op) && !edit.resolved.renames;
}

void planFix(ClassPlan& plan, const Edit& edit) {
  const Profile profile = std::get<op::FixFindings>(edit.op).profile.value_or(Profile::Generic);
  const std::set<std::size_t> ofObjects = plan.before.usedAs(&LabelMaps::Use::objects);
  for (std::size_t i = 0; i < plan.before.maps.size(); ++i) {
    LabelMapPtr& map = plan.after.maps[i];
    if (makesFix(edit, Fix::WriteMap) && !labelMapFaults(*map, profile).empty())
      map = validMap(*map, concerns(Check::LabelZero, profile), plan.rewrites[i]);
    if (makesFix(edit, Fix::AddToMap)) map = withAdded(map, edit.resolved.added);
    if (makesFix(edit, Fix::ShiftIds) && ofObjects.contains(i) && edit.coversEverything()) map = withShiftedIds(map);
  }
}

}  // namespace rl
