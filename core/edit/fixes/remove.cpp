#include "core/audit/copies/record_labels.h"
#include "core/edit/fixes/fix.h"
#include "core/layout/object_lists.h"

namespace rl {
namespace {

/// Of all that a model learns about each object, apart from its box and class.
Result<std::vector<std::uint64_t>> hashValuesOfAllFrames(const CheckedRecord& record) {
  const auto counts = [&](const std::string& key) { return !isBookkeeping(key, record.layout); };
  const Example& example = record.record().example;
  std::vector<std::uint64_t> all;
  for (const auto step : objectSteps(example, record.layout)) {
    RL_ASSIGN(const std::vector<std::uint64_t> hashes, hashObjectValues({example, step}, record.layout, counts));
    all.insert(all.end(), hashes.begin(), hashes.end());
  }
  if (all.size() != record.objects().size()) return fail("its boxes cannot be counted");
  return all;
}

/// The boxes that repeat an earlier one exactly, in class and in all else that a model learns from.
Result<Mask> findExactTwins(const CheckedRecord& record) {
  RL_ASSIGN(const auto values, hashValuesOfAllFrames(record));
  using Sameness = std::tuple<std::uint32_t, float, float, float, float, std::string_view, std::uint64_t>;
  std::map<Sameness, std::set<std::optional<std::int64_t>>> idsSeen;
  Mask twins(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto& [box, label, step] = record.objects()[i];
    if (!box.isFinite()) continue;
    auto& ids = idsSeen[{step, box.xmin, box.ymin, box.xmax, box.ymax, label.name, values[i]}];
    // Beside a text, the background's id stands for a missing one.
    const bool lacksId = record.classFaults[i] == Check::LabelZero && !label.name.empty();
    const auto id = lacksId ? std::nullopt : label.id;
    twins[i] = ids.contains(id) || (!ids.empty() && (lacksId || ids.contains(std::nullopt))) ? 1 : 0;
    if (twins[i] == 0) ids.insert(id);
  }
  return twins;
}

/// The boxes that overlap an earlier one of their class, and differ from it in nothing else that a model learns from.
Result<Mask> findNearTwins(const CheckedRecord& record) {
  RL_ASSIGN(const auto values, hashValuesOfAllFrames(record));
  std::map<std::uint64_t, std::vector<std::size_t>> alike;
  for (std::size_t i = 0; i < values.size(); ++i) alike[values[i]].push_back(i);
  Mask twins(values.size());
  OverlapFinder finder;
  for (const auto& [hash, members] : alike) {
    std::vector<Object> objects;
    for (const std::size_t i : members) objects.push_back(record.objects()[i]);
    for (const Overlap& each : finder.find(objects, static_cast<float>(record.rules.thresholds().duplicateIou)))
      twins[members[each.later]] = each.sameClass ? 1 : 0;
  }
  return twins;
}

Located atTwins(const FixLocating& at, Result<Mask> (&findTwins)(const CheckedRecord&)) {
  RL_ASSIGN(const Mask twins, findTwins(at.record));
  FixSpots spots{at.reportedObjects()};
  std::erase_if(spots.objects, [&](std::uint32_t object) { return twins[object] == 0; });
  return spots.objects.empty() ? std::nullopt : std::optional(std::move(spots));
}

Located locateDropObject(const FixLocating& at) {
  return at.check == Check::BoxDuplicate ? atTwins(at, findNearTwins) : atReportedObjects(at);
}

Located locateKeepOne(const FixLocating& at) {
  return at.check == Check::BoxDuplicate ? atTwins(at, findExactTwins) : FixSpots();
}

Located locateTrainingCopy(const FixLocating& at) {
  const bool trains = at.record.record().splitIn(at.record.dataset) == "train";
  return trains ? std::optional(FixSpots()) : std::nullopt;
}

Result<> spareCopiesWithOwnLabels(FixResolving& fix) {
  if (fix.check == Check::BoxDuplicate) return {};
  RL_ASSIGN(const RecordSet differing, copiesWithOwnLabels(fix.findings, fix.check, fix.records, fix.job));
  fix.records.erase(differing);
  fix.spared += differing.size();
  return {};
}

Result<bool> dropRecord(const FixApplying& fix) {
  return !std::exchange(fix.record.dropped, true);
}

Result<bool> dropObjects(const FixApplying& fix) {
  const std::vector<Object>& objects = fix.annotations().objects;
  const Mask doomed = fix.chosenObjects(objects.size());
  RL_ASSIGN(const bool removed, removeObjects(fix.record, fix.layout, doomed, fix.applier.pending));
  for (std::size_t i = 0; i < doomed.size(); ++i) {
    if (doomed[i] == 0) continue;
    const std::string title = classTitle(objects[i].label.id, objects[i].label.name);
    fix.record.removedByFixes.push_back({fix.record.id, i, infoOf(fix.check).name, title, objects[i].box});
  }
  return removed;
}

Result<bool> dropTwinsOrCopy(const FixApplying& fix) {
  return fix.check == Check::BoxDuplicate ? dropObjects(fix) : dropRecord(fix);
}

}  // namespace

bool dropsCopies(Check check, Fix fix) {
  return infoOf(fix).resolve == spareCopiesWithOwnLabels && !standsAlone(check, fix);
}

const FixInfo fixes::kDrop{.name = "drop",
                           .title = "Drop the record",
                           .mends = {{Check::RecordUnparsable, Usual},
                                     {Check::ListsUneven, Usual},
                                     {Check::BoxesNone, Usual},
                                     {Check::ImageMissing, Usual},
                                     {Check::ImageUndecodable, Usual},
                                     {Check::ImageTooLarge, Usual}},
                           .apply = dropRecord};

const FixInfo fixes::kDropObject{.name = "drop-object",
                                 .title = "Delete the box",
                                 .mends = {{Check::BoxNotFinite, Usual},
                                           {Check::BoxEmpty, Usual},
                                           {Check::BoxTiny, Usual},
                                           {Check::BoxVanishes, Usual},
                                           {Check::BoxInverted, Other},
                                           {Check::BoxOutOfRange, Other},
                                           {Check::BoxDuplicate, Other},
                                           {Check::LabelZero, Other},
                                           {Check::LabelUnknown, Other},
                                           {Check::LabelMismatch, Other}},
                                 .deletesObjects = true,
                                 .locate = locateDropObject,
                                 .apply = dropObjects};

const FixInfo fixes::kKeepOne{
    .name = "keep-one",
    .title = "Keep one",
    .mends = {{Check::BoxDuplicate, Safe}, {Check::ImageDuplicate, Usual}, {Check::ImageNearDuplicate, Usual}},
    .needsAudit = {Check::ImageDuplicate, Check::ImageNearDuplicate},
    .deletesObjects = true,
    .resolve = spareCopiesWithOwnLabels,
    .locate = locateKeepOne,
    .apply = dropTwinsOrCopy};

const FixInfo fixes::kDropTrainingCopy{.name = "drop-training-copy",
                                       .title = "Drop the training copy",
                                       .mends = {{Check::SplitLeak, Usual}},
                                       .needsAudit = {Check::SplitLeak},
                                       .resolve = spareCopiesWithOwnLabels,
                                       .locate = locateTrainingCopy,
                                       .apply = dropRecord};

}  // namespace rl
