#include "core/audit/checks.h"
#include "core/layout/object_lists.h"

namespace rl {
namespace {

/// Reports, on each record, the keys that `faultyKeys` gives for its signature.
template <typename FaultyKeys>
void reportBySignature(const DatasetSurvey& survey, SurveyResult& result, FaultyKeys faultyKeys) {
  for (const AuditChunkPtr& chunk : survey.chunks) {
    std::vector<std::vector<std::size_t>> keys;
    for (const KeySignature& signature : chunk->signatures) keys.push_back(faultyKeys(*chunk, signature));
    for (std::size_t row = 0; row < chunk->rows.size(); ++row) {
      if (!chunk->rows[row].audited) continue;
      for (const std::size_t key : keys[chunk->rows[row].signature]) result.report(chunk->recordAt(row), key);
    }
  }
}

/// How many of some records have each key.
class Presence {
 public:
  void add(const KeySignature& signature, const DatasetSurvey& survey) {
    records_ += signature.records;
    for (const std::size_t key : keysOf(signature, survey)) having_[key] += signature.records;
  }

  bool isLargeEnough() const { return records_ >= 5; }

  std::vector<std::size_t> usualKeys(double share) const {
    std::vector<std::size_t> usual;
    for (const auto& [key, having] : having_) {
      if (isLargeEnough() && static_cast<double>(having) >= share * static_cast<double>(records_ - 1))
        usual.push_back(key);
    }
    return usual;
  }

  static std::set<std::size_t> keysOf(const KeySignature& signature, const DatasetSurvey& survey) {
    std::set<std::size_t> keys;
    for (const auto& [feature, empty] : signature.keys) {
      if (!empty) keys.insert(survey.indexOf(feature));
    }
    return keys;
  }

 private:
  std::uint64_t records_ = 0;
  std::map<std::size_t, std::uint64_t> having_;
};

bool hasBoxKeys(const KeySignature& signature, const Layout& layout) {
  return layout.hasBoxes() && std::ranges::any_of(signature.keys, [&](const KeySignature::Key& each) {
           return !each.empty && each.feature.key == layout.boxKeys[0];
         });
}

std::size_t sizeOfList(const FrameFeatures& features, const std::string& key) {
  const FeatureView* feature = features.find(key);
  return feature ? feature->size() : 0;
}

/// Whether the list can be told at a glance to fit `count` objects, or not to be about objects at all.
bool plainlyFits(std::string_view key, const FeatureView& feature, std::size_t count, const Layout& layout) {
  if (feature.size() == count || feature.size() == 0 || !layout.isPerObject(key)) return true;
  // A lone value under the objects' prefix may be about the whole record, such as their number.
  return feature.size() == 1 && !layout.uses(key) &&
         std::ranges::find(layout.objectLists, key, &ObjectList::key) == layout.objectLists.end();
}

/// What is uneven about the object lists of one frame; empty if nothing is.
std::string unevenness(const FrameFeatures& features, const CheckedRecord& record) {
  const Layout& layout = record.layout;
  const std::size_t first = sizeOfList(features, layout.boxKeys[0]);
  const auto has = [&](std::string_view key, std::size_t size) {
    return fmt::format("\"{}\" has {}", printable(key), countOf(size, "value"));
  };
  for (const std::string& key : std::span(layout.boxKeys).subspan(1)) {
    if (const std::size_t size = sizeOfList(features, key); size != first)
      return has(key, size) + " but " + has(layout.boxKeys[0], first);
  }
  if (layout.boxKeys.size() == 1 && first % 4 != 0) return has(layout.boxKeys[0], first) + ", and a box takes four";
  const std::size_t count = first * layout.boxKeys.size() / 4;
  const auto forBoxes = [&](std::string_view key, std::size_t size) {
    return has(key, size) + " for " + countOf(count, "box", "boxes");
  };
  const std::string& ids = layout[Role::ObjectId];
  if (count > 0 && sizeOfList(features, ids) == 0 &&
      (!record.rules.readsText() || sizeOfList(features, layout[Role::ObjectText]) == 0)) {
    if (record.dataset.hasKey(ids)) return forBoxes(ids, 0);
    // Ids of the wrong type have no role in the layout, and are for feature-type to report.
    if (const std::string& wanted = record.rules.idKey; !wanted.empty() && sizeOfList(features, wanted) == 0)
      return forBoxes(wanted, 0);
  }

  std::string found;
  forEachListOfFrame(features, [&](std::string_view key, const FeatureView& feature) {
    if (found.empty() && !plainlyFits(key, feature, count, layout) && !dividesAmongObjects(features, layout, key))
      found = forBoxes(key, feature.size());
  });
  return found;
}

}  // namespace

std::vector<KeyNorm> findKeyNorms(const DatasetSurvey& survey) {
  std::map<std::pair<std::string_view, bool>, std::array<std::uint64_t, kFeatureKindNames.names.size()>> byKind;
  for (const AuditChunkPtr& chunk : survey.chunks) {
    for (const KeySignature& signature : chunk->signatures) {
      for (const auto& [feature, empty] : signature.keys)
        byKind[{feature.key, feature.inLists}][static_cast<std::size_t>(feature.kind)] += signature.records;
    }
  }
  std::vector<KeyNorm> norms;
  for (const auto& [place, counts] : byKind) {
    const auto fixed = survey.rules.kinds.find(place.first);
    const auto kind = fixed != survey.rules.kinds.end()
                          ? fixed->second
                          : static_cast<FeatureKind>(std::ranges::max_element(counts) - counts.begin());
    norms.push_back({std::string(place.first), place.second, kind, counts[static_cast<std::size_t>(kind)]});
  }
  return norms;
}

namespace checks {

void wrongTypes(const DatasetSurvey& survey, SurveyResult& result) {
  reportBySignature(survey, result, [&](const AuditChunk&, const KeySignature& signature) {
    std::set<std::size_t> wrong;
    for (const auto& [feature, empty] : signature.keys) {
      if (const std::size_t key = survey.indexOf(feature); feature.kind != survey.norms.keys[key].kind)
        wrong.insert(key);
    }
    return std::vector(wrong.begin(), wrong.end());
  });
}

std::string wordWrongType(const CheckedRecord& record, const Finding& finding, const Norms& norms) {
  const KeyNorm& norm = norms.keys[finding.subject];
  const FeatureView* feature = norm.inLists ? nullptr : record.record().example.find(norm.key);
  return fmt::format(
      "\"{}\" holds {} where {} {}, so parsing fails with \"Data types don't match\"", printable(norm.key),
      feature ? kFeatureKindNames[feature->kind()] : "another type",
      record.rules.kinds.contains(norm.key) ? "the trainer reads" : countOf(norm.records, "record has", "records have"),
      kFeatureKindNames[norm.kind]);
}

void missingFeatures(const DatasetSurvey& survey, SurveyResult& result) {
  const Layout& layout = survey.rules.layout;
  // A record without objects may lack all their lists, so those are expected only beside boxes.
  using Circle = std::pair<std::optional<std::string>, bool>;  // a split, or all of them; and whether with boxes
  std::map<Circle, Presence> presence;
  for (const AuditChunkPtr& chunk : survey.chunks) {
    for (const KeySignature& signature : chunk->signatures) {
      for (const auto& split : {std::optional(survey.splitOf(*chunk)), std::optional<std::string>()}) {
        presence[{split, false}].add(signature, survey);
        if (hasBoxKeys(signature, layout)) presence[{split, true}].add(signature, survey);
      }
    }
  }
  std::map<Circle, std::vector<std::size_t>> expected;
  for (const auto& [circle, counts] : presence) {
    const Presence& judge = counts.isLargeEnough() ? counts : presence.at({std::nullopt, circle.second});
    for (const std::size_t index : judge.usualKeys(survey.rules.thresholds().presentShare)) {
      const std::string& key = survey.norms.keys[index].key;
      const bool checkedElsewhere = key == layout[Role::Image] || std::ranges::count(layout.boxKeys, key) > 0;
      if (!checkedElsewhere && layout.isPerObject(key) == circle.second) expected[circle].push_back(index);
    }
  }
  reportBySignature(survey, result, [&](const AuditChunk& chunk, const KeySignature& signature) {
    const std::set<std::size_t> present = Presence::keysOf(signature, survey);
    std::vector<std::size_t> missing;
    std::ranges::set_difference(expected[{survey.splitOf(chunk), false}], present, std::back_inserter(missing));
    if (hasBoxKeys(signature, layout))
      std::ranges::set_difference(expected[{survey.splitOf(chunk), true}], present, std::back_inserter(missing));
    return missing;
  });
}

std::string wordMissingFeature(const CheckedRecord& record, const Finding& finding, const Norms& norms) {
  const std::string& key = norms.keys[finding.subject].key;
  return fmt::format("\"{}\" is {}, though nearly all other records have it; a parser that needs its value fails here",
                     printable(key), record.features().find(key) ? "empty" : "absent");
}

void unevenLists(CheckedRecord& record) {
  const Layout& layout = record.layout;
  if (!layout.hasBoxes()) return;
  const Example& example = record.record().example;
  std::size_t steps = layout.frames ? 0 : 1;
  if (layout.frames) {
    for (const std::string& key : layout.boxKeys)
      steps = std::max(steps, example.findList(key).value_or(Example::Steps()).size());
  }
  for (std::size_t step = 0; step < steps; ++step) {
    const std::string what = unevenness({example, layout.frames ? std::optional(step) : std::nullopt}, record);
    if (what.empty()) continue;
    return record.report([&] {
      return fmt::format("{}{}; the trainer fails, or pairs boxes with the wrong values",
                         layout.frames ? fmt::format("in step {}, ", step) : "", what);
    });
  }
}

void textualSourceId(CheckedRecord& record) {
  const std::string_view id = record.text(record.rules.keys.sourceId);
  if (id.empty() || parseInt(trimmed(id))) return;
  record.report([&] {
    return fmt::format("the source id \"{}\" is not a whole number, so the trainer's conversion of it fails",
                       printable(id));
  });
}

}  // namespace checks
}  // namespace rl
