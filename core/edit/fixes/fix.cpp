#include "core/edit/fixes/fix.h"

namespace rl {
namespace {

std::span<const FixInfo> allFixes() {
#define RL_DEFINITION(name) fixes::k##name,
  static const std::array all{RL_FIXES(RL_DEFINITION)};
#undef RL_DEFINITION
  return all;
}

/// The check's fixes that are offered at least so readily.
std::vector<Fix> fixesAsReadyAs(Check check, FixInfo::Offer least) {
  std::vector<Fix> fixes;
  for (std::size_t i = 0; i < allFixes().size(); ++i) {
    for (const auto& [mended, offer] : allFixes()[i].mends) {
      if (mended == check && offer <= least) fixes.push_back(static_cast<Fix>(i));
    }
  }
  return fixes;
}

std::optional<Fix> firstOf(const std::vector<Fix>& fixes) {
  return fixes.empty() ? std::nullopt : std::optional(fixes.front());
}

}  // namespace

const FixInfo& infoOf(Fix fix) {
  return allFixes()[static_cast<std::size_t>(fix)];
}

Result<Fix> parseFix(std::string_view name) {
  const auto found = std::ranges::find(allFixes(), name, &FixInfo::name);
  if (found != allFixes().end()) return static_cast<Fix>(found - allFixes().begin());
  return fail("\"{}\" is not one of {}", printable(name), join(listOf(allFixes(), &FixInfo::name), ", "));
}

Result<Fix> parseFix(Check check, std::string_view name) {
  if (const auto usual = usualFix(check); usual && name.empty()) return *usual;
  std::vector<std::string> names;
  for (const Fix fix : fixesFor(check)) {
    if (infoOf(fix).name == name) return fix;
    names.emplace_back(infoOf(fix).name);
  }
  const std::string_view subject = infoOf(check).name;
  if (names.empty() && infoOf(check).findsCauses())
    return fail("no fix can undo {}; the audit says what to do", subject);
  if (names.empty()) return fail("{} has no automatic fix; correct it by hand", subject);
  if (name.empty()) return fail("say how to fix {}: {}", subject, join(names, ", "));
  return fail("\"{}\" is not one of the fixes for {}: {}", printable(name), subject, join(names, ", "));
}

std::vector<Fix> fixesFor(Check check) {
  return fixesAsReadyAs(check, FixInfo::Offer::Other);
}

std::vector<Fix> fixesOffered(Check check, const Norms& norms) {
  std::vector<Fix> fixes = fixesFor(check);
  const auto isConversion = [](Fix fix) { return converts(fix, {}).has_value(); };
  std::erase_if(fixes, [&](Fix fix) {
    return isConversion(fix) &&
           std::ranges::none_of(norms.misread, [&](const auto& each) { return converts(fix, each) == true; });
  });
  std::ranges::stable_partition(fixes, isConversion);
  return fixes;
}

std::optional<Fix> usualFix(Check check) {
  return firstOf(fixesAsReadyAs(check, FixInfo::Offer::Usual));
}

std::optional<Fix> safeFix(Check check) {
  return firstOf(fixesAsReadyAs(check, FixInfo::Offer::Safe));
}

bool standsAlone(Check check, Fix fix) {
  return !infoOf(check).findsCauses() && std::ranges::count(infoOf(fix).needsAudit, check) == 0;
}

const SchemaPtr& schemaJudgedBy(const Step& step) {
  return step.edit.resolved.added.empty() ? step.withBorrowedMaps : step.before;
}

RecordSet FixResolving::recordsWhere(const std::function<bool(const AuditRules&)>& test) const {
  const Dataset& dataset = findings.source->dataset();
  RecordSet passing;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    if (test(findings.rules->forShard(shard))) passing.insert(dataset.index.recordsOfShard(shard));
  }
  return passing;
}

std::vector<std::uint32_t> FixLocating::reportedObjects() const {
  for (std::optional<Check>& fault : record.classFaults) fault = asAudited(fault);
  record.run(check);
  std::set<std::uint32_t> reported;
  for (const Finding& finding : record.findings) {
    if (const auto object = finding.object(); object && onlyObject.value_or(*object) == object)
      reported.insert(finding.subject);
  }
  return {reported.begin(), reported.end()};
}

std::optional<Check> FixLocating::asAudited(std::optional<Check> classFault) const {
  const RecordLabelMaps own = step.before->labelMaps.forShard(record.record().place.shard);
  return classFault == Check::LabelUnknown && !own.objects && !own.image ? Check::LabelMismatch : classFault;
}

const Annotations& FixApplying::annotations() const {
  return applier.annotations.read(record.example, layout,
                                  schemaJudgedBy(applier.step)->labelMaps.forShard(record.place.shard));
}

Mask FixApplying::chosenObjects(std::size_t count) const {
  return maskOf(count, [&](std::size_t i) { return std::ranges::binary_search(spots.objects, i); });
}

Located atReportedObjects(const FixLocating& at) {
  FixSpots spots{at.reportedObjects()};
  return spots.objects.empty() ? std::nullopt : std::optional(std::move(spots));
}

QSizeF realSizeOf(const FixApplying& fix) {
  const auto header = readImageHeader(textOf(frameOf(fix.record.example, fix.layout, 0), fix.layout[Role::Image]));
  return header && !header->size.isEmpty() ? header->size : fix.annotations().size;
}

}  // namespace rl
