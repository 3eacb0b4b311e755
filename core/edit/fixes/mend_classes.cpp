#include "core/edit/fixes/fix.h"

namespace rl {
namespace {

/// By its exact name, or else the only one that differs in case and spacing.
const LabelClass* classOfText(const FixApplying& fix, const LabelMap& map, std::string_view text) {
  if (const LabelClass* exact = map.findName(text); exact || text.empty()) return exact;
  auto& classes = fix.byFoldedName[&map];
  if (classes.empty()) {
    for (const LabelClass& each : map.classes()) {
      for (const std::string* name : {&each.name, &each.displayName}) {
        const LabelClass*& known = classes.try_emplace(foldedName(*name), &each).first->second;
        if (known != &each) known = nullptr;
      }
    }
    classes[""] = nullptr;
  }
  const auto match = classes.find(foldedName(text));
  return match == classes.end() ? nullptr : match->second;
}

using Mended = std::optional<ClassTarget>;

Mended byText(const FixApplying& fix, const ClassRef& label, const LabelMap& map) {
  const LabelClass* known = classOfText(fix, map, label.name);
  if (!known) return std::nullopt;
  if (map.findName(label.name) == known) return ClassTarget{known->id, std::string(label.name)};
  return ClassTarget{known->id, foldedName(known->name) == foldedName(label.name) ? known->name : known->title()};
}

Mended byId(const FixApplying& /*fix*/, const ClassRef& label, const LabelMap& map) {
  const LabelClass* known = label.id ? map.findId(*label.id) : nullptr;
  return known ? Mended({known->id, known->title()}) : std::nullopt;
}

/// It must not overrule an id that names another class: that is a mismatch, for the user to settle.
Mended byLikeName(const FixApplying& fix, const ClassRef& label, const LabelMap& map) {
  Mended target = byText(fix, label, map);
  if (target && label.id && map.findId(*label.id)) target->id = label.id;
  return target;
}

template <Mended Mend(const FixApplying&, const ClassRef&, const LabelMap&)>
Result<bool> mendClasses(const FixApplying& fix) {
  const RecordLabelMaps maps = fix.applier.step.withBorrowedMaps->labelMaps.forShard(fix.record.place.shard);
  const Annotations& found = fix.annotations();
  std::vector<Mended> targets(found.objects.size());
  for (const std::uint32_t i : fix.spots.objects) {
    if (maps.objects && i < targets.size()) targets[i] = Mend(fix, found.objects[i].label, *maps.objects);
  }
  RL_ASSIGN(const bool matched, setObjectClasses(fix.record.example, fix.layout, targets, fix.applier.pending));
  std::vector<ClassTarget> labels;
  bool relabels = false;
  for (const ClassRef& label : found.labels) {
    const bool faulty = maps.image && std::ranges::binary_search(fix.spots.labels, labels.size());
    const Mended target = faulty ? Mend(fix, label, *maps.image) : std::nullopt;
    labels.push_back(target.value_or(ClassTarget{label.id, std::string(label.name)}));
    relabels |= target.has_value();
  }
  if (relabels) RL_TRY(setImageLabels(fix.record.example, fix.layout, labels, fix.applier.pending));
  return matched || relabels;
}

Located atFaultyClasses(const FixLocating& at) {
  const CheckedRecord& record = at.record;
  FixSpots spots{at.reportedObjects()};
  const std::vector<ClassRef>& labels = record.annotations().labels;
  for (std::uint32_t i = 0; i < labels.size() && !at.onlyObject && record.judgesImageLabels(); ++i) {
    if (at.asAudited(judgeClass(labels[i], record.labelMaps().image, false, record.rules)) == at.check)
      spots.labels.push_back(i);
  }
  return spots.objects.empty() && spots.labels.empty() ? std::nullopt : std::optional(std::move(spots));
}

Located atIdsOfOtherClasses(const FixLocating& at) {
  FixSpots spots;
  if (at.undoing.number != 0) return spots;
  const auto isWrong = [](const ClassRef& label, const LabelMap* map) {
    const LabelClass* known = map ? map->findName(label.name) : nullptr;
    return known && label.id && label.id != known->id;
  };
  const Annotations& found = at.record.annotations();
  for (std::uint32_t i = 0; i < found.objects.size(); ++i) {
    if (isWrong(found.objects[i].label, at.record.labelMaps().objects)) spots.objects.push_back(i);
  }
  for (std::uint32_t i = 0; i < found.labels.size(); ++i) {
    if (isWrong(found.labels[i], at.record.labelMaps().image)) spots.labels.push_back(i);
  }
  return spots.objects.empty() && spots.labels.empty() ? std::nullopt : std::optional(std::move(spots));
}

/// By the texts, unless the records have none.
Result<bool> correctIds(const FixApplying& fix) {
  return fix.undoing.number == 0 ? mendClasses<byText>(fix) : addToIds(fix, fix.undoing.number);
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
    const AuditChunkPtr audited = findings.chunks[findings.source->dataset().index.chunkOf(id)];
    const CatalogChunk& chunk = *audited->catalog;
    const RecordLabelMaps maps = findings.rules->schema->labelMaps.forShard(chunk.shard);
    const auto variants = chunk.classesOfObjects(id - chunk.first);
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (object.value_or(i) == i) consider(chunk.classes[variants[i]], maps.objects);
    }
    for (const std::uint32_t variant : chunk.classesOfImage(id - chunk.first)) {
      if (findings.rules->forShard(chunk.shard).judgesImageLabels(maps)) consider(chunk.classes[variant], maps.image);
    }
  }
  return unknown;
}

Result<> resolveAdded(FixResolving& fix) {
  fix.resolved.added = unknownClasses(fix.findings, fix.records, fix.onlyObject);
  return {};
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

Result<> planAdded(SchemaPlan& schema, const FixTargets& /*targets*/, Profile /*profile*/) {
  for (LabelMapPtr& map : schema.classes.after.maps) map = withAdded(map, schema.edit.resolved.added);
  return {};
}

Result<bool> takeAddedIds(const FixApplying& fix) {
  return mendClasses<byText>(fix).map([](bool) { return true; });
}

}  // namespace

std::int64_t nextFreeId(std::span<const LabelClass> classes) {
  std::int64_t next = 1;
  for (const LabelClass& each : classes) next = std::max(next, each.id + 1);
  return next;
}

const FixInfo fixes::kFollowText{.name = "follow-text",
                                 .title = "Follow the text",
                                 .mends = {{Check::LabelZero, Safe}, {Check::LabelMismatch, Other}},
                                 .locate = atFaultyClasses,
                                 .apply = mendClasses<byText>};

const FixInfo fixes::kFollowId{.name = "follow-id",
                               .title = "Follow the id",
                               .mends = {{Check::LabelMismatch, Other}, {Check::LabelTextEmpty, Safe}},
                               .locate = atFaultyClasses,
                               .apply = mendClasses<byId>};

const FixInfo fixes::kCorrectIds{.name = "correct-ids",
                                 .title = "Take the label map's ids",
                                 .mends = {{Check::IdsOffByOne, Usual}, {Check::IdsNotFromMap, Usual}},
                                 .wholeDataset = true,
                                 .locate = atIdsOfOtherClasses,
                                 .apply = correctIds};

const FixInfo fixes::kMatchName{.name = "match-name",
                                .title = "Match the name",
                                .mends = {{Check::LabelUnknown, Safe}},
                                .locate = atFaultyClasses,
                                .apply = mendClasses<byLikeName>};

const FixInfo fixes::kAddToMap{.name = "add-to-map",
                               .title = "Add to the map",
                               .mends = {{Check::LabelUnknown, Other}},
                               .needsAudit = {Check::LabelUnknown},
                               .resolve = resolveAdded,
                               .plan = planAdded,
                               .locate = atFaultyClasses,
                               .apply = takeAddedIds};

}  // namespace rl
