#include "core/edit/fixes/fix.h"
#include "core/layout/companion_keys.h"

namespace rl {
namespace {

Result<> resolveCasts(FixResolving& fix) {
  std::set<std::uint32_t> keys;
  for (const Finding& finding : fix.findings.survey->findings) {
    if (finding.check == fix.check && fix.records.contains(finding.record)) keys.insert(finding.subject);
  }
  const std::vector<KeyNorm>& norms = fix.findings.survey->norms.keys;
  for (const std::uint32_t key : keys) fix.resolved.casts.push_back({norms[key].key, norms[key].kind});
  return {};
}

Result<> planCasts(SchemaPlan& schema, const FixTargets& /*targets*/, Profile /*profile*/) {
  schema.changeLayouts([&](Layout& layout) { followCasts(layout, schema.edit.resolved.casts); });
  return {};
}

Result<bool> castFeatures(const FixApplying& fix) {
  PendingChanges& pending = fix.applier.pending;
  Result<bool> outcome = false;
  for (const FeatureCast& cast : fix.applier.step.edit.resolved.casts) {
    const Result<bool> done = castFeature(fix.record.example, cast.key, cast.to, pending);
    done ? pending.commit(fix.record) : pending.discard();
    if (outcome != true && done != false) outcome = done;
  }
  return outcome;
}

Result<> resolveFirstNumber(FixResolving& fix) {
  fix.resolved.firstNumber = fix.findings.survey->norms.highestSourceId + 1;
  return {};
}

// The record's own number keeps new ids and names apart without a table of them.

Result<bool> giveNewSourceId(const FixApplying& fix) {
  const std::string key = CompanionKeys(fix.layout).sourceId;
  const FeatureView* stated = fix.record.example.find(key);
  if (!stated && fix.check != Check::SourceIdNotNumeric) return false;
  const Edit& edit = fix.applier.step.edit;
  const std::int64_t number = edit.resolved.firstNumber + edit.numberOf(fix.record.id).value;
  const bool isNumber = stated && stated->kind() == FeatureKind::Int64;
  fix.applier.pending.set(key, std::nullopt,
                          isNumber ? FeatureValues(IntValues{number}) : BytesValues{std::to_string(number)});
  return true;
}

Result<bool> addSuffix(const FixApplying& fix) {
  const std::string& key = fix.layout[Role::Filename];
  if (fix.applier.dataset.imagesAreFiles && key == fix.layout[Role::ImagePath])
    return fail("its filename is the path of its image, so a suffix would break the link");
  std::string name(filenameOf(fix.record.example, fix.layout));
  if (name.empty() || !fix.record.example.find(key)) return false;
  const RecordId number = fix.applier.step.edit.numberOf(fix.record.id);
  name.insert(hasImageExtension(name) ? name.rfind('.') : name.size(), fmt::format("_{}", number.value));
  fix.applier.pending.set(key, std::nullopt, BytesValues{std::move(name)});
  return true;
}

}  // namespace

const FixInfo fixes::kCast{.name = "cast",
                           .title = "Cast",
                           .mends = {{Check::FeatureType, Safe}},
                           .needsAudit = {Check::FeatureType},
                           .resolve = resolveCasts,
                           .plan = planCasts,
                           .apply = castFeatures};

const FixInfo fixes::kRenumber{.name = "renumber",
                               .title = "Renumber",
                               .mends = {{Check::SourceIdNotNumeric, Usual}, {Check::SourceIdDuplicate, Usual}},
                               .needsAudit = {Check::SourceIdNotNumeric, Check::SourceIdDuplicate},
                               .usesRecordNumbers = true,
                               .resolve = resolveFirstNumber,
                               .apply = giveNewSourceId};

const FixInfo fixes::kAddSuffix{.name = "add-suffix",
                                .title = "Add a suffix",
                                .mends = {{Check::FilenameDuplicate, Usual}},
                                .usesRecordNumbers = true,
                                .apply = addSuffix};

}  // namespace rl
