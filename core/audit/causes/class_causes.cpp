#include <ranges>

#include "core/audit/causes/search.h"

namespace rl {
namespace {

/// The classes of the boxes in some files, or those of the images where there are no boxes.
class ClassUses {
 public:
  ClassUses(const DatasetSurvey& survey, SurveyedFiles files)
      : files_(files), rules_(*files.front().rules), ofBoxes_(rules_.layout.hasBoxes()) {
    const RecordLabelMaps maps = rules_.schema->labelMaps.forShard(files.front().shard);
    map = ofBoxes_ ? maps.objects : maps.image;
    hasTexts = survey.dataset().hasKey(rules_.layout[ofBoxes_ ? Role::ObjectText : Role::LabelText]);
  }

  bool any(const std::function<bool(const ClassVariant&)>& test) const {
    return std::ranges::any_of(files_, [&](const SurveyedFile& file) {
      return std::ranges::any_of(file.summary().classes | std::views::keys, test);
    });
  }

  /// Calls `visit(class, uses)` for each class of each file that has an id and is in use.
  template <typename Visit>
  void forEach(Visit visit) const {
    for (const SurveyedFile& file : files_) {
      for (const auto& [variant, uses] : file.summary().classes) {
        if (variant.id && uses.of(ofBoxes_) > 0) visit(variant, uses.of(ofBoxes_));
      }
    }
  }

  bool mayHave(std::int64_t id) const { return id > 0 || (id == 0 && !(ofBoxes_ && trainsDetectors(rules_.profile))); }
  std::string mapName() const { return displayPath(map->file().path.filename()); }

  const LabelMap* map = nullptr;
  bool hasTexts = false;

 private:
  SurveyedFiles files_;
  const AuditRules& rules_;
  bool ofBoxes_;
};

const std::vector<Check> kSymptomsOfIds{Check::LabelZero, Check::LabelUnknown, Check::LabelMismatch};
constexpr std::uint64_t kFewestWrongIds = 4;

Cause offByOne(const ClassUses& uses, std::int64_t offset, std::string evidence, Undoing undoing) {
  return {Check::IdsOffByOne,
          {},
          fmt::format("every class id is one {} its id in {}", offset > 0 ? "above" : "below", uses.mapName()),
          std::move(evidence),
          offset > 0 ? "classes.append(label_map[name] + 1)  # the label map counts from 1 already"
                     : "classes.append(names.index(name))  # this counts from 0; take the label map's id",
          kSymptomsOfIds,
          undoing};
}

/// Each text has one id in the records, and that is not the label map's.
std::optional<Cause> judgeIdsByTexts(const ClassUses& uses) {
  const LabelMap& map = *uses.map;
  if (!uses.any([&](const ClassVariant& each) {
        const LabelClass* known = map.findName(each.name);
        return each.id && known && known->id != each.id;
      }))
    return std::nullopt;
  std::map<std::int64_t, std::map<std::int64_t, std::uint64_t>> counts;  // by the map's id, and then the record's
  std::uint64_t all = 0;
  uses.forEach([&](const ClassVariant& each, std::uint64_t count) {
    all += count;
    if (const LabelClass* known = map.findName(each.name)) counts[known->id][*each.id] += count;
  });
  std::uint64_t regular = 0;
  std::uint64_t wrong = 0;
  std::set<std::int64_t> offsets;
  std::string example;
  for (const auto& [right, stored] : counts) {
    const auto& [id, count] = *std::ranges::max_element(stored, {}, [](const auto& each) { return each.second; });
    if (!uses.mayHave(right)) return std::nullopt;  // then it is the map that is wrong
    regular += count;
    offsets.insert(std::clamp<std::int64_t>(id, -2, 1LL << 40) - right);
    if (id == right) continue;
    if (wrong == 0)
      example =
          fmt::format("\"{}\" has {} where the label map gives {}", printable(map.findId(right)->title()), id, right);
    wrong += count;
  }
  if (wrong < kFewestWrongIds || regular * 50 < all * 49) return std::nullopt;
  std::string evidence = fmt::format("{} of {} have another id than their text, and always the same one: {}",
                                     formatCount(wrong), countOf(all, "label"), example);
  if (offsets.size() == 1 && std::abs(*offsets.begin()) == 1)
    return offByOne(uses, *offsets.begin(), std::move(evidence), {});
  return Cause{Check::IdsNotFromMap,
               {},
               fmt::format("the class ids were taken from another list than {}", uses.mapName()),
               std::move(evidence),
               "classes.append(class_text_to_int(name))  # take the label map's id",
               kSymptomsOfIds,
               Undoing()};
}

/// Without texts, the ids must be those of the label map moved by one: one end sticks out, and the other is unused.
std::optional<Cause> judgeBareIds(const ClassUses& uses) {
  const LabelMap& map = *uses.map;
  if (!uses.any([&](const ClassVariant& each) { return each.id && !map.findId(*each.id); })) return std::nullopt;
  std::map<std::int64_t, std::uint64_t> counts;
  uses.forEach([&](const ClassVariant& each, std::uint64_t count) {
    counts[std::clamp<std::int64_t>(*each.id, -2, 1LL << 40)] += count;
  });
  std::uint64_t unknown = 0;
  for (const auto& [id, count] : counts) unknown += map.findId(id) ? 0 : count;
  if (unknown < kFewestWrongIds || counts.size() * 5 < map.classes().size() * 4) return std::nullopt;
  for (const std::int64_t offset : {1, -1}) {
    if (offset > 0 && map.classes().size() < 2) continue;  // it may as well be a second class
    const auto fits = [&](const auto& each) {
      return each.first >= 0 && uses.mayHave(each.first - offset) && map.findId(each.first - offset);
    };
    if (!std::ranges::all_of(counts, fits)) continue;
    return offByOne(
        uses, offset,
        fmt::format("the ids run from {} to {}; moved by one, all are in the label map, where {} now not",
                    counts.begin()->first, counts.rbegin()->first, countOf(unknown, "label is", "labels are")),
        {.number = -offset});
  }
  return std::nullopt;
}

std::optional<Cause> judgeAllBareIds(const CauseSearch& search) {
  const Schema& schema = *search.survey.rules.schema;
  if (search.files.empty() || schema.layouts.all().size() > 1 ||
      std::ranges::adjacent_find(schema.labelMaps.useByShard, std::not_equal_to()) != schema.labelMaps.useByShard.end())
    return std::nullopt;
  const ClassUses uses(search.survey, search.files);
  return uses.map && !uses.hasTexts ? judgeBareIds(uses) : std::nullopt;
}

void findTooFewClasses(CauseSearch& search) {
  const TrainerConfig* config = search.survey.dataset().config.get();
  if (!config || !config->classes || !isDetectionApi(search.survey.rules.profile)) return;
  RecordSet records;
  std::set<std::int64_t> ids;
  std::uint64_t lost = 0;
  for (const SurveyedFile& file : search.files) {
    const ClassUses uses(search.survey, {&file, 1});
    // The trainer goes by the text. An id that the label map lacks is a fault of the record, and not of the config.
    const auto trainedId = [&](const ClassVariant& each) {
      const LabelClass* known = uses.map ? uses.map->findName(each.name) : nullptr;
      return known ? known->id : uses.map ? 0 : each.id.value_or(0);
    };
    if (!uses.any([&](const ClassVariant& each) { return trainedId(each) > *config->classes; })) continue;
    file.forEachRow([&](const AuditChunk& chunk, std::size_t row) {
      for (const std::uint32_t variant : chunk.catalog->classesOfObjects(row)) {
        const std::int64_t id = *ids.insert(trainedId(chunk.catalog->classes[variant])).first;
        if (id <= *config->classes) continue;
        ++lost;
        records.insert(chunk.recordAt(row));
      }
    });
  }
  if (lost == 0) return;
  ids.erase(0);
  const std::int64_t highest = *ids.rbegin();
  search.add({Check::ConfigTooFewClasses, std::move(records),
              fmt::format("num_classes in {} is {}, but the ids go up to {}; set it to {}",
                          displayPath(config->path.filename()), *config->classes, highest, highest),
              fmt::format("{} a higher id, and would be trained as no class{}", countOf(lost, "box has", "boxes have"),
                          std::ssize(ids) <= *config->classes
                              ? "; the ids have gaps, and it is the highest that counts, not their number"
                              : ""),
              fmt::format("num_classes: {}  # must be the highest id", *config->classes)});
}

}  // namespace

void findClassCauses(CauseSearch& search) {
  // A small split may lack the class whose id would give it away.
  if (std::optional<Cause> cause = judgeAllBareIds(search)) {
    cause->records = recordsOf(search.files);
    search.add(std::move(*cause));
    return findTooFewClasses(search);
  }
  search.tryEachScope([&](SurveyedFiles files) {
    const ClassUses uses(search.survey, files);
    return !uses.map ? std::nullopt : uses.hasTexts ? judgeIdsByTexts(uses) : judgeBareIds(uses);
  });
  findTooFewClasses(search);
}

namespace checks {
const CheckInfo kIdsOffByOne{
    {"ids-off-by-one", "Class ids off by one", Severity::Error, "Every id one above or below the label map's"},
    kAsCause};
const CheckInfo kIdsNotFromMap{{"ids-not-from-map", "Class ids from another list", Severity::Error,
                                "Texts that always have another id than in the label map"},
                               kAsCause};
const CheckInfo kConfigTooFewClasses{
    {"config-too-few-classes", "Too few classes in the config", Severity::Error, "A num_classes below the highest id"},
    {.onDataset = reportCauses, .subject = Subject::Cause, .onlyFor = isDetectionApi}};
}  // namespace checks

}  // namespace rl
