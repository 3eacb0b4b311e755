#include "core/audit/checks.h"

// Without a label map, texts and ids are held to how the other records pair them.
namespace rl {
namespace {

/// Two classes may share a name, and an image's text may not name its class at all. So these go by a large majority.
constexpr double kLargeMajority = 0.7;

bool lacksLabelMap(const DatasetSurvey& survey, const AuditChunk& chunk) {
  const RecordLabelMaps maps = survey.rules.schema->labelMaps.forShard(chunk.catalog->shard);
  return !(survey.rulesOf(chunk).layout.hasBoxes() ? maps.objects : maps.image);
}

/// Calls `visit(row, object, class variant)` for each box, or for each image label in a layout without boxes.
template <typename Visit>
void forEachPairedClass(const DatasetSurvey& survey, const AuditChunk& chunk, Visit visit) {
  const bool ofBoxes = survey.rulesOf(chunk).layout.hasBoxes();
  for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
    if (!chunk.rows[row].audited) continue;
    const auto variants = ofBoxes ? chunk.catalog->classesOfObjects(row) : chunk.catalog->classesOfImage(row);
    for (std::size_t i = 0; i < variants.size(); ++i) visit(row, ofBoxes ? i : Finding::kNoSubject, variants[i]);
  }
}

template <typename Key, typename Partner>
using PairCounts = std::map<Key, std::map<Partner, std::uint64_t>>;

/// For each key its commonest partner, if that has at least `share` of its uses.
template <typename Key, typename Partner>
std::map<Key, Partner, std::less<>> usualPartners(const PairCounts<Key, Partner>& counts, double share) {
  std::map<Key, Partner, std::less<>> usual;
  for (const auto& [key, partners] : counts) {
    const auto commonest = std::ranges::max_element(partners, {}, [](const auto& each) { return each.second; });
    std::uint64_t all = 0;
    for (const auto& [partner, uses] : partners) all += uses;
    if (static_cast<double>(commonest->second) >= share * static_cast<double>(all)) usual[key] = commonest->first;
  }
  return usual;
}

/// How a class departs from the usual pairing; empty if it does not.
std::string oddPairing(const ClassRef& label, const LabelPairing& usual, const AuditRules& rules) {
  const bool isLabelZero = label.id == 0 && rules.on[Check::LabelZero] && rules.layout.hasBoxes();
  if (!label.id || label.name.empty() || isLabelZero) return {};
  if (const auto name = usual.names.find(*label.id);
      name != usual.names.end() && name->second != label.name && foldedName(name->second) != foldedName(label.name)) {
    return fmt::format("has the id {}, which mostly goes with \"{}\", so the two are trained as one class", *label.id,
                       printable(name->second));
  }
  const auto id = usual.ids.find(label.name);
  if (id == usual.ids.end() || id->second == label.id) return {};
  return fmt::format("has the id {}, while its text mostly goes with {}, so one class is trained as two", *label.id,
                     id->second);
}

}  // namespace

LabelPairing findLabelPairing(const DatasetSurvey& survey) {
  PairCounts<std::int64_t, std::string> names;
  PairCounts<std::string, std::int64_t> ids;
  for (const AuditChunkPtr& chunk : survey.chunks) {
    if (!lacksLabelMap(survey, *chunk)) continue;
    const std::vector<ClassVariant>& variants = chunk->catalog->classes;
    std::vector<std::uint64_t> counts(variants.size());
    forEachPairedClass(survey, *chunk, [&](std::size_t, std::size_t, std::uint32_t variant) { ++counts[variant]; });
    for (std::size_t i = 0; i < variants.size(); ++i) {
      const auto& [id, name] = variants[i];
      if (counts[i] == 0 || !id || name.empty()) continue;
      names[*id][name] += counts[i];
      ids[name][*id] += counts[i];
    }
  }
  return {usualPartners(names, survey.rules.layout.hasBoxes() ? 0 : kLargeMajority),
          usualPartners(ids, kLargeMajority)};
}

namespace checks {

void oddPairings(const DatasetSurvey& survey, SurveyResult& result) {
  for (const AuditChunkPtr& chunk : survey.chunks) {
    if (!lacksLabelMap(survey, *chunk)) continue;
    std::vector<std::uint8_t> odd;
    for (const auto& [id, name] : chunk->catalog->classes)
      odd.push_back(oddPairing({id, name}, survey.norms.pairing, survey.rulesOf(*chunk)).empty() ? 0 : 1);
    if (std::ranges::count(odd, 1) == 0) continue;
    forEachPairedClass(survey, *chunk, [&](std::size_t row, std::size_t object, std::uint32_t variant) {
      if (odd[variant] != 0) result.report(chunk->recordAt(row), object);
    });
  }
}

std::string wordOddPairing(const CheckedRecord& record, const Finding& finding, const Norms& norms) {
  if (const auto object = finding.object()) {
    if (*object >= record.objects().size()) return {};
    const std::string how = oddPairing(record.objects()[*object].label, norms.pairing, record.rules);
    return how.empty() ? how : record.nameOf(*object) + ' ' + how;
  }
  for (const ClassRef& label : record.annotations().labels) {
    if (const std::string how = oddPairing(label, norms.pairing, record.rules); !how.empty())
      return CheckedRecord::nameOfImageLabel(label) + ' ' + how;
  }
  return {};
}

}  // namespace checks
}  // namespace rl
