#include "core/edit/ops/fix_findings.h"

#include "core/dataset/parts/shared_pass.h"
#include "core/edit/renumbering.h"
#include "core/edit/resolve.h"
#include "core/layout/companion_keys.h"

namespace rl {
namespace {

Fix fixOf(const FixTargets& targets, const op::FixFindings& op) {
  if (targets.fix) return *targets.fix;
  return op.fix ? *op.fix : usualFix(targets.check).value_or(Fix());  // validate() refuses one that does not fit
}

bool makesAny(const Edit& edit, const op::FixFindings& op, const std::function<bool(Check, Fix)>& test) {
  const auto& found = edit.resolved.found;
  return found &&
         std::ranges::any_of(*found, [&](const FixTargets& each) { return test(each.check, fixOf(each, op)); });
}

// Choosing the records.

/// Where the ids in the records are shifted against the label map, mending only those that the map lacks would give one
/// class the id that another still has.
RecordSet recordsWhoseIdsWouldClash(const Findings& findings) {
  RecordSet records;
  if (findings.tallies[Check::LabelMismatch].records == 0) return records;
  const auto forEachBox = [&](auto visit) {
    for (std::size_t i = 0; i < findings.chunks.size(); ++i) {
      const AuditChunkPtr audited = findings.chunks[i];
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

/// The checks that the step fixes.
CheckSet checksOf(const op::FixFindings& op) {
  CheckSet checks{};
  for (const CheckInfo& each : allChecks())
    checks[each.check] = op.check ? each.check == op.check : safeFix(each.check).has_value();
  return checks;
}

/// A check may have found several slips, each with its own way back.
std::vector<FixTargets> targetsOfCauses(Edit& edit, Check check, Fix fix, const Findings& findings, Job& job) {
  std::vector<FixTargets> found;
  std::uint64_t spared = 0;
  for (const auto& [cause, symptoms] : findings.outline.causes) {
    if (cause->check != check || !cause->undoing) continue;
    FixResolving resolving{check, findings, std::nullopt, cause->records, edit.resolved, spared, job};
    if (infoOf(fix).choose) infoOf(fix).choose(resolving);
    RecordSet records = edit.records ? Renumbering(*edit.records)(resolving.records) : resolving.records;
    if (!records.empty()) found.push_back({check, std::move(records), fix, *cause->undoing});
  }
  return found;
}

/// Stores in `edit.resolved` what the findings say. Returns the number of copies that are spared.
Result<std::uint64_t> chooseRecords(Edit& edit, const op::FixFindings& op, const Findings& findings, Job& job) {
  const CheckSet checks = checksOf(op);
  RecordSet unveiled;  // casting and dividing bring faults to light that could not be judged before
  std::uint64_t spared = 0;
  std::vector<FixTargets>& found = edit.resolved.found.emplace();
  for (const CheckInfo& each : allChecks()) {
    const Check check = each.check;
    if (!checks[check]) continue;
    const Fix fix = fixOf({check}, op);
    FixResolving resolving{check, findings, op.object, findings.recordsWith(check), edit.resolved, spared, job};
    RecordSet& records = resolving.records;
    if (each.subject == CheckInfo::Subject::Object || check == Check::BoxInPixels) records.insert(unveiled);
    records.erase(resolving.recordsWhere([&](const AuditRules& rules) { return !rules.on[check]; }));
    records.erase(findings.dismissals->records[check]);
    if (infoOf(fix).choose) infoOf(fix).choose(resolving);
    const bool guessesIds = !op.check && (check == Check::LabelZero || check == Check::LabelUnknown);
    if (guessesIds && !records.empty()) {
      const auto find = [&] { return Result<RecordSet>(recordsWhoseIdsWouldClash(findings)); };
      RL_ASSIGN(const RecordSet clashing,
                workOnce<RecordSet>(*findings.source, "clashes", findings.chunks.terms(), find));
      records.erase(clashing);
    }
    if (edit.records) records = Renumbering(*edit.records)(records);
    if (records.empty() && (findings.tallies[check].general == 0 || !edit.coversEverything())) continue;
    const std::uint64_t sparedBefore = spared;
    if (infoOf(fix).resolve) RL_TRY(infoOf(fix).resolve(resolving));
    if (records.empty() && spared > sparedBefore) continue;
    if (check == Check::FeatureType || check == Check::BoxInPixels) unveiled.insert(records);
    found.push_back({check, std::move(records), fix});
  }
  return spared;
}

Result<> findRecords(Edit& edit, const op::FixFindings& op, AuditSettings settings, EditResolver& resolver) {
  if (op.check && standsAlone(*op.check, *op.fix) && edit.onlyRecord()) {
    edit.resolved.found = {{*op.check, *edit.records}};
    return {};
  }
  if (op.check) settings.off[*op.check] = false;
  CheckSet checks = checksOf(op);
  const auto hasDigests = [&](const Layout& layout) { return resolver.dataset().hasKey(CompanionKeys(layout).digest); };
  if (!op.check && !resolver.schema()->layouts.any(hasDigests)) checks[Check::HashMismatch] = false;
  RL_TRY(resolver.audit(settings, depthFor(checks)));
  if (op.check && infoOf(*op.check).findsCauses()) {
    edit.resolved.found = targetsOfCauses(edit, *op.check, *op.fix, *resolver.findings(), resolver.job());
    if (edit.resolved.found->empty())
      resolver.warn(fmt::format("the audit finds no {} that it can undo", infoOf(*op.check).name));
    return {};
  }
  RL_ASSIGN(const std::uint64_t spared, chooseRecords(edit, op, *resolver.findings(), resolver.job()));
  const bool idle = edit.resolved.found->empty();
  if (spared > 0) {
    std::string text =
        fmt::format("{} kept, since the other copy has different labels", countOf(spared, "copy is", "copies are"));
    idle ? resolver.warn(std::move(text)) : resolver.remark(std::move(text));
  } else if (idle) {
    resolver.warn(op.check ? fmt::format("there is no {} finding to fix", infoOf(*op.check).name)
                           : "there is no finding that has a safe fix");
  }
  return {};
}

/// Files that have no label map are judged by one that is made from their classes.
Result<> makeLabelMapIfNeeded(Edit& edit, const op::FixFindings& op, EditResolver& resolver) {
  const auto goesByMap = [&](Check check, Fix fix) {
    const bool ofPairs = check == Check::LabelZero || check == Check::LabelMismatch;
    return ofPairs && !infoOf(fix).renumbersClasses && resolver.findings() &&
           resolver.findings()->tallies[check].records > 0;
  };
  const bool replacesUnreadMap = resolver.schema()->labelMaps.maps.empty() &&
                                 makesAny(edit, op, [](Check check, Fix) { return check == Check::LabelMapInvalid; });
  if (edit.resolved.classes || !(replacesUnreadMap || makesAny(edit, op, goesByMap))) return {};
  RL_TRY(resolver.makeMissingLabelMap(edit));
  if (replacesUnreadMap && edit.resolved.classes && !edit.resolved.renames)
    edit.resolved.renames.emplace();  // so it stays
  return {};
}

Result<> gatherObjects(Edit& edit, const op::FixFindings& op, EditResolver& resolver) {
  const auto gather = op.fix ? infoOf(*op.fix).gather : nullptr;
  if (!gather || edit.resolved.taken) return {};
  if (!edit.where.empty()) return fail("{} moves boxes between records, so it takes no filter", infoOf(*op.fix).name);
  RecordSet records;
  for (const FixTargets& each : *edit.resolved.found) records.insert(each.records);
  RL_ASSIGN(edit.resolved.taken, gather(*resolver.result(), records, resolver.job()));
  return {};
}

// Acting on a record.

/// Nothing if the objects that the fix was made for are gone.
std::optional<FixSpots> spotsIn(const FixTargets& targets, const Record& record, const Layout& layout) {
  FixSpots spots{.byStatedSize = targets.byStatedSize.contains(record.id),
                 .asFractions = targets.asFractions.contains(record.id)};
  for (const ObjectRef& each : std::ranges::equal_range(targets.labels, record.id, {}, &ObjectRef::record))
    spots.labels.push_back(each.object);
  const auto ids = std::ranges::equal_range(targets.objects, record.id, {}, &ObjectRef::record);
  if (ids.empty()) return spots;
  for (std::size_t i = 0, count = countObjectsUpTo(record.example, layout, {}); i < count; ++i) {
    if (std::ranges::binary_search(ids, record.objectIds[i], {}, &ObjectRef::object))
      spots.objects.push_back(static_cast<std::uint32_t>(i));
  }
  return spots.objects.empty() && spots.labels.empty() ? std::nullopt : std::optional(std::move(spots));
}

void addSpots(FixTargets& targets, const Record& read, const FixSpots& spots) {
  const RecordId record = read.id;
  targets.located.insert(record);
  for (const std::uint32_t object : spots.objects) targets.objects.push_back({record, read.objectIds[object]});
  std::sort(targets.objects.end() - std::ssize(spots.objects), targets.objects.end());
  for (const std::uint32_t label : spots.labels) targets.labels.push_back({record, label});
  if (spots.byStatedSize) targets.byStatedSize.insert(record);
  if (spots.asFractions) targets.asFractions.insert(record);
}

/// Carries out single fixes of one step, on one thread.
class RecordFixer {
 public:
  explicit RecordFixer(StepApplier& applier) : applier_(applier) {}

  /// The step's changes of class, which come before its other fixes.
  bool rewriteClasses(Record& record) {
    if (!applier_.step.edit.resolved.renames && !applier_.step.classes.rewritesRecords()) return false;
    applier_.pending.discard();
    const bool rewritten = applier_.rewriteClasses(record).value_or(false);
    applier_.pending.commit(record);
    return rewritten;
  }

  Result<bool> fix(Record& record, const FixTargets& targets, Fix fix, const FixSpots& spots) {
    const Layout* layout = &applier_.layoutOf(record);
    if (spots.asFractions) {
      Layout& inFractions = inFractions_.try_emplace(layout, *layout).first->second;
      inFractions.boxUnits = BoxUnits::Fractions;
      layout = &inFractions;
    }
    Result<bool> fixed =
        infoOf(fix).apply({targets.check, targets.undoing, record, *layout, spots, applier_, byFoldedName_});
    fixed ? applier_.pending.commit(record) : applier_.pending.discard();
    return fixed;
  }

 private:
  StepApplier& applier_;
  std::map<const Layout*, Layout> inFractions_;
  std::map<const LabelMap*, std::map<std::string, const LabelClass*>> byFoldedName_;
};

/// Finds the spots in the records of one chunk. Each fix sees the record as those before it in the step have left it.
class SpotFinder {
 public:
  SpotFinder(const Step& step, const op::FixFindings& op, const AuditRules& rules, const Dataset& dataset)
      : step_(step),
        op_(op),
        applier_(step, dataset),
        fixer_(applier_),
        checked_(rules, dataset, CheckedRecord::Words::Unwanted) {}

  /// `found` runs parallel to the step's targets.
  Result<> find(Record& record, std::vector<FixTargets>& found) {
    if (!applier_.admits(record)) return {};
    const std::vector<FixTargets>& all = *step_.edit.resolved.found;
    const auto isOpen = [&](const FixTargets& each) {
      return infoOf(*each.fix).locate && each.records.contains(record.id);
    };
    const auto end = static_cast<std::size_t>(all.rend() - std::find_if(all.rbegin(), all.rend(), isOpen));
    fixer_.rewriteClasses(record);
    bool sizeIsInDoubt = false;
    for (std::size_t i = 0; i < end; ++i) {
      if (!all[i].records.contains(record.id)) continue;
      const Located spots = isOpen(all[i]) ? locate(record, all[i], sizeIsInDoubt) : FixSpots();
      if (!spots && step_.edit.onlyRecord()) return Failure(spots.error());
      if (!spots || !*spots) continue;
      if (isOpen(all[i])) addSpots(found[i], record, **spots);
      if (i + 1 < end) (void)fixer_.fix(record, all[i], *all[i].fix, **spots);
    }
    return {};
  }

 private:
  Located locate(const Record& record, const FixTargets& targets, bool& sizeIsInDoubt) {
    checked_.load(record);
    Located spots =
        infoOf(*targets.fix).locate({targets.check, targets.undoing, checked_, step_, op_.object, sizeIsInDoubt});
    if (spots && *spots) (*spots)->asFractions = checked_.rules.overridesUnits();
    return spots;
  }

  const Step& step_;
  const op::FixFindings& op_;
  StepApplier applier_;
  RecordFixer fixer_;
  CheckedRecord checked_;
};

/// Moves each fix's records to `located`, with their spots.
Result<> locateFixes(Edit& edit, const op::FixFindings& op, const AuditSettings& settings, EditResolver& resolver) {
  std::vector<FixTargets>& all = *edit.resolved.found;
  RecordSet open;
  for (const FixTargets& each : all) open.insert(infoOf(*each.fix).locate ? each.records : RecordSet());
  if (open.empty()) return {};
  RL_ASSIGN(const StepPtr draft, resolver.complete(edit));
  const AuditRules rules(schemaJudgedBy(*draft), settings);
  const auto findInChunk = [&](ChunkRecords& records, std::vector<FixTargets>& found) -> Result<> {
    SpotFinder finder(*draft, op, rules.forShard(records.shard), resolver.dataset());
    found.resize(all.size());
    while (Record* record = records.next()) {
      const Result<> located = finder.find(*record, found);
      if (!located)
        return fail({ErrorCode::EditRefused, fmt::format("record {}", record->id.value)}, "{}", located.error().cause);
    }
    return {};
  };
  const Pass pass{.stage = "Preparing the fix", .records = Pass::Records::All, .only = &open};
  RL_ASSIGN(const auto parts,
            mapSharedChunks<std::vector<FixTargets>>(*resolver.result(), pass, "spots",
                                                     packed(all, op.object, dumpJson(auditSettingsToJson(settings))),
                                                     resolver.job(), findInChunk));
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (infoOf(*all[i].fix).locate) all[i].records = {};
    for (const std::vector<FixTargets>& part : parts) {
      if (!part.empty()) all[i].add(part[i]);
    }
  }
  return {};
}

}  // namespace

std::string op::FixFindings::describe() const {
  if (!check) return "Apply safe fixes";
  return fmt::format("Fix {}{}", infoOf(*check).name, fix ? fmt::format(" ({})", infoOf(*fix).name) : "");
}

OpTraits op::FixFindings::traits(const Edit& edit) const {
  const auto deletesObjects = [](Check of, Fix each) { return infoOf(each).deletesObjects && !dropsCopies(of, each); };
  return {.target = Target::AnyPayload,
          .mayBeRefused = edit.onlyRecord().has_value(),
          .usesRecordNumbers = makesAny(edit, *this, [](Check, Fix each) { return infoOf(each).usesRecordNumbers; }),
          .namesObjectsByNumber = object.has_value(),
          .addsOrDeletesObjects = makesAny(edit, *this, deletesObjects),
          .renumbersObjects = true,
          .renumbersClasses = makesAny(edit, *this, [](Check, Fix each) { return infoOf(each).renumbersClasses; }),
          .borrowsLabelMap = !edit.resolved.renames};
}

Result<> op::FixFindings::validate(const Edit& edit) const {
  const auto isForeign = [](Check of, Fix each) { return std::ranges::count(fixesFor(of), each) == 0; };
  if (!edit.resolved.found || makesAny(edit, *this, isForeign)) return fail("\"found\" names a check that has no fix");
  return {};
}

Result<> op::FixFindings::resolve(Edit& edit, EditResolver& resolver) {
  if (!check && fix) return fail("\"all\" takes no fix: it stands for the safe ones");
  if (check) {
    RL_ASSIGN(fix, parseFix(*check, fix ? infoOf(*fix).name : ""));
  }
  const Layouts& layouts = resolver.schema()->layouts;
  AuditSettings settings = resolver.auditSettings();
  const Profile usual = settings.profile.value_or(usualProfile(layouts.main()));
  if (profile && profile != usual) settings.profile = profile;
  profile = profile.value_or(usual);
  thresholds = settings.thresholds = thresholds.value_or(settings.thresholds);

  if (!edit.resolved.found) RL_TRY(findRecords(edit, *this, settings, resolver));
  RL_TRY(validate(edit));
  for (FixTargets& each : *edit.resolved.found) each.fix = fixOf(each, *this);
  RL_TRY(makeLabelMapIfNeeded(edit, *this, resolver));
  RL_TRY(gatherObjects(edit, *this, resolver));
  return locateFixes(edit, *this, {layouts.all().size() == 1 ? profile : settings.profile, *thresholds}, resolver);
}

Result<> op::FixFindings::plan(SchemaPlan& schema) const {
  for (const FixTargets& each : *schema.edit.resolved.found) {
    const auto planFix = infoOf(fixOf(each, *this)).plan;
    if (planFix) RL_TRY(planFix(schema, each, profile.value_or(Profile::Generic)));
  }
  ClassPlan& classes = schema.classes;
  const std::vector<MapReach> reach = reachInMaps(schema.edit, classes.before, schema.dataset);
  for (std::size_t map = 0; map < reach.size(); ++map) {
    if (reach[map] == MapReach::None) classes.after.maps[map] = classes.before.maps[map];
  }
  return {};
}

Result<bool> op::FixFindings::apply(Record& record, StepApplier& applier) const {
  const bool byHand = applier.step.edit.onlyRecord().has_value();
  RecordFixer& fixer = applier.kept([&] { return RecordFixer(applier); });
  const bool rewritten = fixer.rewriteClasses(record);
  bool matched = false;
  for (const FixTargets& each : *applier.step.edit.resolved.found) {
    if (!each.records.contains(record.id) && !each.located.contains(record.id)) continue;
    const std::optional<FixSpots> spots = spotsIn(each, record, applier.layoutOf(record));
    const Result<bool> fixed = spots ? fixer.fix(record, each, fixOf(each, *this), *spots) : false;
    if (!fixed && byHand) return fixed;
    matched |= fixed.value_or(false);
  }
  if (byHand && !matched) return fail("this fix cannot repair it, so nothing would change");
  return matched || rewritten;
}

}  // namespace rl
