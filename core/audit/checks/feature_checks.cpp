#include <ranges>

#include "core/audit/survey/survey.h"
#include "core/layout/object_lists.h"

namespace rl::checks {
namespace {

/// An index into norms.keys.
using KeyIndex = std::size_t;

KeyIndex indexOfKey(const DatasetSurvey& survey, std::size_t shard, const FeatureKey& feature) {
  const auto placeOf = [](const KeyNorm& norm) { return std::tie(norm.layoutIndex, norm.key, norm.inLists); };
  const auto place = std::tie(survey.rules.forShard(shard).layoutIndex, feature.key, feature.inLists);
  return static_cast<KeyIndex>(std::ranges::lower_bound(survey.norms.keys, place, {}, placeOf) -
                               survey.norms.keys.begin());
}

std::set<KeyIndex> filledKeys(const DatasetSurvey& survey, std::size_t shard, const KeySignature& signature) {
  std::set<KeyIndex> keys;
  for (const auto& [feature, empty] : signature.keys) {
    if (!empty) keys.insert(indexOfKey(survey, shard, feature));
  }
  return keys;
}

/// Keys that are at fault, and for each whether that is mild.
using KeyFaults = std::map<KeyIndex, bool>;

/// Reports, on each record, the keys that `faultyKeys` gives for its signature.
void reportBySignature(SurveyResult& result,
                       std::function<KeyFaults(std::size_t shard, const KeySignature&)> faultyKeys) {
  result.inChunk = [faultyKeys = std::move(faultyKeys)](const AuditChunk& chunk, SurveyResult& found) {
    std::vector<KeyFaults> keys;
    for (const KeySignature& signature : chunk.signatures) keys.push_back(faultyKeys(chunk.catalog->shard, signature));
    if (std::ranges::all_of(keys, std::ranges::empty)) return;
    chunk.forEachRow([&](std::size_t row) {
      for (const auto& [key, isMild] : keys[chunk.rows[row].signature])
        found.report(chunk.recordAt(row), key).isMild = isMild;
    });
  };
}

/// Records that are expected to have the same keys.
struct Peers {
  std::size_t layoutIndex = 0;
  bool withBoxes = false;            ///< a record without objects may lack all their lists
  std::optional<std::string> split;  ///< none for all

  auto operator<=>(const Peers&) const = default;
};

/// How many of some records have each key.
struct Presence {
  std::uint64_t records = 0;
  std::map<KeyIndex, std::uint64_t> having;

  bool isLargeEnough() const { return records >= 5; }
};

std::vector<Peers> peersOf(const DatasetSurvey& survey, std::size_t shard, const KeySignature& signature) {
  const AuditRules& rules = survey.rules.forShard(shard);
  const auto holdsBoxes = [&](const KeySignature::Key& key) {
    return !key.empty && key.feature.key == rules.layout.boxKeys[0];
  };
  std::vector<Peers> peers{{rules.layoutIndex, false, survey.dataset().shards[shard].split}};
  if (rules.layout.hasBoxes() && std::ranges::any_of(signature.keys, holdsBoxes))
    peers.push_back({rules.layoutIndex, true, survey.dataset().shards[shard].split});
  return peers;
}

/// The keys that nearly all peers have. A split that is too small to tell goes by all splits.
std::map<Peers, std::vector<KeyIndex>> findExpectedKeys(const DatasetSurvey& survey) {
  std::map<Peers, Presence> presence;
  const auto inAllSplits = [](const Peers& peers) { return Peers{peers.layoutIndex, peers.withBoxes}; };
  for (std::size_t shard = 0; shard < survey.files.size(); ++shard) {
    for (const KeySignature& signature : survey.files[shard].signatures | std::views::values) {
      const std::set<KeyIndex> keys = filledKeys(survey, shard, signature);
      const auto count = [&](Presence& counts) {
        counts.records += signature.records;
        for (const KeyIndex key : keys) counts.having[key] += signature.records;
      };
      for (const Peers& peers : peersOf(survey, shard, signature)) {
        count(presence[peers]);
        count(presence[inAllSplits(peers)]);
      }
    }
  }
  std::map<Peers, std::vector<KeyIndex>> expected;
  for (const auto& [peers, counts] : presence) {
    const Layout& layout = survey.rules.schema->layouts.all()[peers.layoutIndex];
    const Presence& judge = counts.isLargeEnough() ? counts : presence.at(inAllSplits(peers));
    const double least = survey.rules.thresholds().presentShare * static_cast<double>(judge.records - 1);
    for (const auto& [index, having] : judge.having) {
      const std::string& key = survey.norms.keys[index].key;
      const bool isUsual = judge.isLargeEnough() && static_cast<double>(having) >= least;
      const bool checkedElsewhere = key == layout[Role::Image] || std::ranges::count(layout.boxKeys, key) > 0;
      if (isUsual && !checkedElsewhere && layout.isPerObject(key) == peers.withBoxes) expected[peers].push_back(index);
    }
  }
  return expected;
}

/// Whether the list fits `count` objects, or is not about objects at all.
bool fitsObjects(std::string_view key, const FeatureView& feature, std::size_t count, const FrameFeatures& features,
                 const AuditRules& rules) {
  const Layout& layout = rules.layout;
  if (feature.size() == count || feature.size() == 0 || !layout.isPerObject(key)) return true;
  if (std::ranges::count(rules.singleValued, key) > 0) return false;
  // A lone value under the objects' prefix may be about the whole record, such as their number.
  const bool isLone = feature.size() == 1 && !layout.uses(key) &&
                      std::ranges::find(layout.objectLists, key, &ObjectList::key) == layout.objectLists.end();
  return isLone || dividesAmongObjects(features, layout, key);
}

struct Unevenness {
  std::string what;  ///< empty if nothing is uneven
  bool isMild = false;
};

Unevenness unevenness(const FrameFeatures& features, const CheckedRecord& record) {
  const Layout& layout = record.layout;
  const AuditRules& rules = record.rules;
  const std::size_t first = sizeOfList(features, layout.boxKeys[0]);
  const auto has = [&](std::string_view key, std::size_t size) {
    return fmt::format("\"{}\" has {}", printable(key), countOf(size, "value"));
  };
  for (const std::string& key : std::span(layout.boxKeys).subspan(1)) {
    if (const std::size_t size = sizeOfList(features, key); size != first)
      return {has(key, size) + " but " + has(layout.boxKeys[0], first)};
  }
  if (layout.boxKeys.size() == 1 && first % 4 != 0) return {has(layout.boxKeys[0], first) + ", and a box takes four"};
  const std::size_t count = first * layout.boxKeys.size() / 4;
  const auto forBoxes = [&](std::string_view key, std::size_t size) {
    return has(key, size) + " for " + countOf(count, "box", "boxes");
  };
  const std::string& ids = layout[Role::ObjectId];
  const auto hasTexts = [&] { return rules.readsText() && sizeOfList(features, layout[Role::ObjectText]) > 0; };
  if (count > 0 && sizeOfList(features, ids) == 0 && !hasTexts()) {
    if (record.dataset.hasKey(ids)) return {forBoxes(ids, 0)};
    // Ids of the wrong type have no role in the layout, and are for feature-type to report.
    if (!rules.idKey.empty() && sizeOfList(features, rules.idKey) == 0) return {forBoxes(rules.idKey, 0)};
  }

  Unevenness found{.isMild = true};
  forEachListOfFrame(features, [&](std::string_view key, const FeatureView& feature) {
    if (!found.isMild || fitsObjects(key, feature, count, features, rules)) return;
    const bool isOverruled = key == ids && isDetectionApi(rules.profile) && rules.feedsDetector() && hasTexts();
    const bool isMild = !rules.reads(key) || isOverruled;
    if (found.what.empty() || !isMild) found = {forBoxes(key, feature.size()), isMild};
  });
  return found;
}

/// Whether the trainer fails if the feature is of another kind than usual.
bool mindsKind(const AuditRules& rules, const FeatureKey& feature, bool isEmpty) {
  if (rules.profile != Profile::Ultralytics) return rules.reads(feature.key);
  // An export takes any numbers, and needs only one of the two lists of classes.
  return feature.key == rules.layout[Role::Image] ||
         (feature.kind == FeatureKind::Bytes && !isEmpty && std::ranges::count(rules.layout.boxKeys, feature.key) > 0);
}

}  // namespace

static void wrongTypes(const DatasetSurvey& survey, SurveyResult& result) {
  reportBySignature(result, [&survey](std::size_t shard, const KeySignature& signature) {
    KeyFaults wrong;
    for (const auto& [feature, empty] : signature.keys) {
      if (const KeyIndex key = indexOfKey(survey, shard, feature); feature.kind != survey.norms.keys[key].kind)
        wrong[key] = !mindsKind(survey.rules.forShard(shard), feature, empty);
    }
    return wrong;
  });
  result.word = [keys = survey.norms.keys](const CheckedRecord& record, const Finding& finding) {
    const KeyNorm& norm = keys[finding.subject];
    const FeatureView* feature = norm.inLists ? nullptr : record.record().example.find(norm.key);
    return fmt::format("\"{}\" holds {} where {} {}{}", printable(norm.key),
                       feature ? kFeatureKindNames[feature->kind()] : "another type",
                       record.rules.kindOf(norm.key) == norm.kind ? "the trainer reads"
                                                                  : countOf(norm.records, "record has", "records have"),
                       kFeatureKindNames[norm.kind],
                       finding.isMild ? "; this trainer does not mind, but another may"
                                      : ", so parsing fails with \"Data types don't match\"");
  };
}
const CheckInfo kFeatureType{{"feature-type", "Wrong feature type", Severity::Error,
                              "A feature of another type than the trainer expects or the other records have"},
                             {.onDataset = wrongTypes, .subject = Subject::Key}};

static void missingFeatures(const DatasetSurvey& survey, SurveyResult& result) {
  reportBySignature(result,
                    [&survey, expected = findExpectedKeys(survey)](std::size_t shard, const KeySignature& signature) {
                      const std::set<KeyIndex> present = filledKeys(survey, shard, signature);
                      KeyFaults missing;
                      for (const Peers& peers : peersOf(survey, shard, signature)) {
                        if (!expected.contains(peers)) continue;
                        for (const KeyIndex key : expected.at(peers)) {
                          if (!present.contains(key)) missing[key] = false;
                        }
                      }
                      return missing;
                    });
  result.word = [keys = survey.norms.keys](const CheckedRecord& record, const Finding& finding) {
    const std::string& key = keys[finding.subject].key;
    return fmt::format(
        "\"{}\" is {}, though nearly all other records have it; a parser that needs its value fails here",
        printable(key), record.features().find(key) ? "empty" : "absent");
  };
}
const CheckInfo kFeatureMissing{{"feature-missing", "Missing feature", Severity::Warning,
                                 "A missing feature that nearly all other records in the split have"},
                                {.onDataset = missingFeatures, .subject = Subject::Key}};

static void unevenLists(CheckedRecord& record) {
  const Layout& layout = record.layout;
  if (!layout.hasBoxes()) return;
  const Example& example = record.record().example;
  std::size_t steps = layout.frames ? 0 : 1;
  if (layout.frames) {
    for (const std::string& key : layout.boxKeys)
      steps = std::max(steps, example.findList(key).value_or(Example::Steps()).size());
  }
  for (std::size_t step = 0; step < steps; ++step) {
    const auto [what, isMild] = unevenness(frameOf(example, layout, step), record);
    if (what.empty()) continue;
    record.report("{}{}; {}", layout.frames ? fmt::format("in step {}, ", step) : "", what,
                  isMild ? "this trainer does not use that list, but another may"
                         : "the trainer fails, or pairs boxes with the wrong values");
    return record.soften(isMild);
  }
}
const CheckInfo kListsUneven{
    {"lists-uneven", "Uneven object lists", Severity::Error, "Per-object lists of different lengths"},
    {.onRecord = unevenLists}};

static void textualSourceId(CheckedRecord& record) {
  const FeatureView* stated = record.features().find(record.rules.keys.sourceId);
  const bool isGarden = record.rules.profile == Profile::ModelGarden;
  if (isGarden && record.rules.feedsDetector() && (!stated || stated->kind() == FeatureKind::None))
    return record.report("it has no source id, which the trainer requires, so parsing fails");
  const std::string_view id = trimmed(record.text(record.rules.keys.sourceId));
  if (id.empty() || (isGarden ? parseInt(id) && !id.starts_with('+') : parseDouble(id).has_value())) return;
  record.report("the source id \"{}\" is not a {}number, so the trainer's conversion of it fails", printable(id),
                isGarden ? "whole " : "");
}
const CheckInfo kSourceIdNotNumeric{
    {"source-id-not-numeric", "Source id not a number", Severity::Error,
     "A source id that the trainer cannot turn into a number, or none where it requires one"},
    {.onRecord = textualSourceId,
     .onlyFor = [](Profile profile) { return profile == Profile::ModelGarden || profile == Profile::EfficientDet; }}};

}  // namespace rl::checks
