#include <unordered_map>

#include "core/audit/survey/survey.h"
#include "core/layout/label_map/label_map_reader.h"

namespace rl {
namespace {

/// That of the files which use the map; the stricter, if they differ.
Profile profileOf(const LabelMap& map, const DatasetSurvey& survey) {
  std::optional<Profile> profile;
  for (std::size_t shard = 0; shard < survey.dataset().shards.size(); ++shard) {
    const RecordLabelMaps maps = survey.rules.schema->labelMaps.forShard(shard);
    const Profile own = survey.rules.forShard(shard).profile;
    if ((maps.objects == &map || maps.image == &map) && (!profile || trainsDetectors(own))) profile = own;
  }
  return profile.value_or(survey.rules.profile);
}

/// Whether a label map vouches for the name, or there is none to ask.
bool isAccepted(const ClassCount& each, const LabelMaps& maps) {
  return maps.maps.empty() ||
         std::ranges::any_of(maps.maps, [&](const LabelMapPtr& map) { return map->findName(each.name); });
}

/// The spellings that `folded` could be a slip of, or that could be a slip of it: itself, less any one letter.
std::vector<std::string> slipsOf(const std::string& folded) {
  constexpr std::size_t kShortestWithSlips = 6;
  constexpr std::size_t kLongestWithSlips = 40;
  std::vector<std::string> slips{folded};
  if (folded.size() < kShortestWithSlips || folded.size() > kLongestWithSlips) return slips;
  if (std::ranges::any_of(folded, [](char c) { return c >= '0' && c <= '9'; })) return slips;  // "class1", "class2"
  for (std::size_t i = 0; i < folded.size(); ++i) slips.push_back(folded.substr(0, i) + folded.substr(i + 1));
  return slips;
}

}  // namespace

std::vector<std::string> labelMapFaults(const LabelMap& map, Profile profile) {
  auto parsed = parseLabelMap(map.serialize(), map.file().path, 1, concerns(Check::LabelZero, profile));
  return parsed ? std::move(parsed->warnings) : std::vector<std::string>();
}

namespace checks {

static void invalidLabelMaps(const DatasetSurvey& survey, SurveyResult& result) {
  const auto report = [&](const Location& file, const std::string& message) {
    const std::string_view cause = std::string_view(message).substr(std::min(displayPath(file).size(), message.size()));
    result.report(file.filename().text() + std::string(cause), message).file = file;
  };
  for (const LabelMapPtr& map : survey.rules.schema->labelMaps.maps) {
    for (const std::string& fault : labelMapFaults(*map, profileOf(*map, survey))) report(map->file().path, fault);
  }
  for (const Notice& notice : survey.dataset().schemaNotices) {
    const auto isItsFile = [&](const LabelMapPtr& map) { return map->file().path == notice.file; };
    const bool replaced =
        survey.dataset().schema->labelMaps.maps.empty() && !survey.rules.schema->labelMaps.maps.empty();
    if (notice.kind == Notice::Kind::LabelMapInvalid && !replaced &&
        std::ranges::none_of(survey.dataset().schema->labelMaps.maps, isItsFile))
      report(notice.file, notice.message);
  }
}
const CheckInfo kLabelMapInvalid{
    {"label-map-invalid", "Invalid label map", Severity::Error, "A label map that the trainer would reject or misread"},
    {.onDataset = invalidLabelMaps}};

static void similarNames(const DatasetSurvey& survey, SurveyResult& result) {
  constexpr std::uint64_t kRarerIfSlip = 10;
  std::unordered_map<std::string, const ClassCount*> byName;
  std::unordered_map<std::string, const ClassCount*> bySlip;
  for (const ClassCount& each : survey.statistics.classes) {  // the commonest first
    if (each.name.empty() || !isAccepted(each, survey.rules.schema->labelMaps)) continue;
    const std::string folded = foldedName(each.name);
    const std::string singular =
        folded.size() > 3 && folded.ends_with('s') ? folded.substr(0, folded.size() - 1) : folded;
    const ClassCount* twin = byName.try_emplace(singular, &each).first->second;
    for (const std::string& slip : slipsOf(folded)) {
      const ClassCount* other = bySlip.try_emplace(slip, &each).first->second;
      if (twin == &each && other->uses() >= each.uses() * kRarerIfSlip) twin = other;
    }
    if (twin == &each) continue;
    result
        .report(each.name, fmt::format("\"{}\" ({}) is much like \"{}\" ({}); one class may be trained as two",
                                       printable(each.name), countOf(each.uses(), "use"), printable(twin->name),
                                       countOf(twin->uses(), "use")))
        .mergeInto = twin->name;
  }
}
const CheckInfo kLabelSimilar{{"label-similar", "Similar class names", Severity::Note,
                               "Class names that differ only by case, spacing, a plural or a typo"},
                              {.onDataset = similarNames}};

static void rareClasses(const DatasetSurvey& survey, SurveyResult& result) {
  const Statistics& statistics = survey.statistics;
  if (statistics.classes.empty()) return;
  const ClassCount& largest = statistics.classes.front();
  auto bySplit = statistics.usesBySplit;
  bySplit.erase("");
  for (const ClassCount& each : statistics.classes) {
    if (each.title().empty() || !isAccepted(each, survey.rules.schema->labelMaps)) continue;
    std::vector<std::string> lacking;
    for (const auto& [split, uses] : bySplit) {
      if (statistics.usesIn(split, each) == 0) lacking.push_back(printable(split));
    }
    const std::string name = fmt::format("\"{}\" has {}", printable(each.title()), countOf(each.uses(), "use"));
    if (!lacking.empty() && lacking.size() < bySplit.size()) {
      result.report(each.title(), fmt::format("{} but none in {}, so it is never {}", name, join(lacking, " or "),
                                              std::ranges::count(lacking, "train") > 0 ? "learnt" : "measured there"));
    } else if (static_cast<double>(largest.uses()) >=
               survey.rules.thresholds().rareRatio * static_cast<double>(each.uses())) {
      result.report(each.title(), fmt::format("{} against {} of \"{}\", and will be learnt poorly", name,
                                              formatCount(largest.uses()), printable(largest.title())));
    }
  }
  std::vector<std::string> unused;
  for (const ClassCount& each : statistics.unusedClasses) {
    if (each.name != "background") unused.push_back(each.name);
  }
  if (unused.empty()) return;
  result.report("", fmt::format("{} of the label map {} never used, and cannot be learnt: {}",
                                countOf(unused.size(), "class", "classes"), unused.size() == 1 ? "is" : "are",
                                printable(join(unused, ", "), 160)));
}
const CheckInfo kClassRare{
    {"class-rare", "Rare class", Severity::Note, "Unused, missing from a split, or 50 times rarer than the largest"},
    {.onDataset = rareClasses}};

}  // namespace checks
}  // namespace rl
