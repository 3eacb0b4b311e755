#include <map>

#include "core/audit/survey/survey.h"

namespace rl::checks {
namespace {

std::string wordClassFault(Check fault, const ClassRef& label, const LabelMap* map, const AuditRules& rules) {
  const LabelClass* ofName = map ? map->findName(label.name) : nullptr;
  const LabelClass* ofId = map && label.id ? map->findId(*label.id) : nullptr;
  if (fault == Check::LabelZero) {
    return fmt::format("has the id 0, which the trainer reserves for the background{}",
                       ofName && ofName->id != 0 ? fmt::format("; the label map gives its text {}", ofName->id) : "");
  }
  if (fault == Check::LabelMismatch) {
    return fmt::format("has the id {}, which is \"{}\", while its text has {}; this trainer goes by the {}", ofId->id,
                       printable(ofId->title()), ofName->id,
                       rules.profile == Profile::ObjectDetectionApi ? "text, and others by the id" : "id");
  }
  const std::string file = displayPath(map->file().path.filename());
  if (ofName || label.name.empty() || !rules.readsText())
    return fmt::format("has {}, which {} lacks, so it trains no class",
                       label.id ? fmt::format("the id {}", *label.id) : "no id", file);
  // Looking for the nearest name takes a pass over the map for each finding.
  constexpr std::size_t kMostSearched = 1500;
  std::vector<std::string> titles;
  if (map->classes().size() <= kMostSearched) {
    for (const LabelClass& each : map->classes()) titles.push_back(each.title());
  }
  return fmt::format(
      "has a text that {} lacks, so {}{}", file,
      rules.profile == Profile::ObjectDetectionApi ? "the trainer gives it the class -1" : "it names no class",
      suggestion(label.name, titles));
}

/// The usual text of each id, and the usual id of each text. Without a label map, texts and ids are held to these.
struct LabelPairing {
  std::map<std::int64_t, std::string, std::less<>> names;
  std::map<std::string, std::int64_t, std::less<>> ids;
};

/// Two classes may share a name, and an image's text may not name its class at all. So these go by a large majority.
constexpr double kLargeMajority = 0.7;

/// Calls `visit(row, object, class variant)` for each box, or for each image label.
template <typename Visit>
void forEachPairedClass(const AuditChunk& chunk, bool ofBoxes, Visit visit) {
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

bool lacksLabelMap(const AuditRules& rules, std::size_t shard) {
  const RecordLabelMaps maps = rules.schema->labelMaps.forShard(shard);
  return !(rules.forShard(shard).layout.hasBoxes() ? maps.objects : maps.image);
}

/// Among the boxes of the files that have no label map; or among the image labels of those that have no boxes either.
LabelPairing findUsualPairing(const DatasetSurvey& survey, bool ofBoxes) {
  PairCounts<std::int64_t, std::string> names;
  PairCounts<std::string, std::int64_t> ids;
  for (std::size_t shard = 0; shard < survey.files.size(); ++shard) {
    if (survey.rules.forShard(shard).layout.hasBoxes() != ofBoxes || !lacksLabelMap(survey.rules, shard)) continue;
    for (const auto& [variant, uses] : survey.files[shard].classes) {
      const auto& [id, name] = variant;
      if (uses.of(ofBoxes) == 0 || !id || name.empty()) continue;
      names[*id][name] += uses.of(ofBoxes);
      ids[name][*id] += uses.of(ofBoxes);
    }
  }
  return {usualPartners(names, ofBoxes ? 0 : kLargeMajority), usualPartners(ids, kLargeMajority)};
}

void reportOddPairings(const AuditChunk& chunk, const LabelPairing& usual, const AuditRules& rules,
                       SurveyResult& result) {
  std::vector<bool> odd;
  for (const auto& [id, name] : chunk.catalog->classes) odd.push_back(!oddPairing({id, name}, usual, rules).empty());
  if (std::ranges::count(odd, true) == 0) return;
  forEachPairedClass(chunk, rules.layout.hasBoxes(), [&](std::size_t row, std::size_t object, std::uint32_t variant) {
    if (odd[variant]) result.report(chunk.recordAt(row), object);
  });
}

std::string wordOddPairing(const CheckedRecord& record, const Finding& finding, const LabelPairing& usual) {
  if (const auto object = finding.object()) {
    if (*object >= record.objects().size()) return {};
    const std::string how = oddPairing(record.objects()[*object].label, usual, record.rules);
    return how.empty() ? how : record.nameOf(*object) + ' ' + how;
  }
  for (const ClassRef& label : record.annotations().labels) {
    if (const std::string how = oddPairing(label, usual, record.rules); !how.empty())
      return CheckedRecord::nameOfImageLabel(label) + ' ' + how;
  }
  return {};
}

}  // namespace

static void faultyClasses(CheckedRecord& record) {
  const Check check = record.running();
  for (std::size_t i = 0; i < record.classFaults.size(); ++i) {
    if (record.classFaults[i] != check) continue;
    record.report(i, [&] {
      return record.nameOf(i) + ' ' +
             wordClassFault(check, record.objects()[i].label, record.labelMaps().objects, record.rules);
    });
  }
  for (const ClassRef& label : record.annotations().labels) {
    const LabelMap* map = record.labelMaps().image;
    if (!record.judgesImageLabels() || judgeClass(label, map, false, record.rules) != check) continue;
    record.report(
        [&] { return CheckedRecord::nameOfImageLabel(label) + ' ' + wordClassFault(check, label, map, record.rules); });
  }
}
const CheckInfo kLabelZero{{"label-zero", "Class id 0", Severity::Error, "A box with the id of the background"},
                           {.onRecord = faultyClasses, .subject = Subject::Object, .onlyFor = trainsDetectors}};
const CheckInfo kLabelUnknown{
    {"label-unknown", "Label not in label map", Severity::Error, "A text or id that the label map lacks"},
    {.onRecord = faultyClasses, .subject = Subject::Object}};

/// The trainer looks a text up among the display names too, where the last class that has none answers to the empty
/// one.
static void emptyTexts(CheckedRecord& record) {
  if (!record.annotations().hasEmptyText || !record.rules.feedsDetector()) return;
  const LabelMap* map = record.labelMaps().objects;
  const LabelClass* taken = nullptr;
  for (const LabelClass& each : map ? std::span(map->classes()) : std::span<const LabelClass>()) {
    if (each.displayName.empty()) taken = &each;
  }
  std::vector<std::string_view> texts;
  record.features().find(record.layout[Role::ObjectText])->readBytes(texts);
  for (std::size_t i = 0; i < std::min(texts.size(), record.objects().size()); ++i) {
    if (!texts[i].empty()) continue;
    record.report(i, [&] {
      const std::string fate =
          taken ? fmt::format("trains it as \"{}\", the last class of the label map", printable(taken->name))
          : map ? "drops it"
                : "trains it as the last class of the label map, or drops it";
      return fmt::format("{} has an empty class text, so the trainer ignores its id and {}", record.nameOf(i), fate);
    });
    record.soften(taken && taken->id == record.objects()[i].label.id);
  }
}
const CheckInfo kLabelTextEmpty{{"label-text-empty", "Empty class text", Severity::Error,
                                 "An empty class text, which the trainer takes for another class"},
                                {.onRecord = emptyTexts, .subject = Subject::Object, .onlyFor = isDetectionApi}};

static void oddPairings(const DatasetSurvey& survey, SurveyResult& result) {
  const LabelPairing ofBoxes = findUsualPairing(survey, true);
  const LabelPairing ofImages = findUsualPairing(survey, false);
  result.inChunk = [=, &survey](const AuditChunk& chunk, SurveyResult& found) {
    const AuditRules& rules = survey.rulesOf(chunk);
    if (lacksLabelMap(survey.rules, chunk.catalog->shard))
      reportOddPairings(chunk, rules.layout.hasBoxes() ? ofBoxes : ofImages, rules, found);
  };
  result.word = [=](auto& record, auto& finding) {
    return wordOddPairing(record, finding, finding.object() ? ofBoxes : ofImages);
  };
}
const CheckInfo kLabelMismatch{
    {"label-mismatch", "Text and id disagree", Severity::Error, "A text and an id that name different classes"},
    {.onRecord = faultyClasses, .onDataset = oddPairings, .subject = Subject::Object}};

}  // namespace rl::checks
