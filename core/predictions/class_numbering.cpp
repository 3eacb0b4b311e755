#include "core/predictions/class_numbering.h"

#include "core/layout/annotations.h"
#include "core/predictions/agreement.h"

namespace rl {
namespace {

using TitlesByNumber = std::map<std::int64_t, std::string>;

/// One way to read the numbers of the classes.
struct Numbering {
  TitlesByNumber titles;
  std::string wording;  ///< completes "its classes …"

  bool calls(std::int64_t number, const std::string& title) const {
    const auto found = titles.find(number);
    return found != titles.end() && found->second == title;
  }
};

/// The first is the one that the format has.
std::vector<Numbering> numberingsOf(const TitlesByNumber& ids, bool countsFromZero) {
  const auto shifted = [&](std::int64_t by, std::string wording) {
    Numbering numbering{.wording = std::move(wording)};
    for (const auto& [id, title] : ids) {
      if (std::in_range<std::int32_t>(id)) numbering.titles[id + by] = title;
    }
    return numbering;
  };
  const auto counted = [&](std::int64_t first, std::string wording) {
    Numbering numbering{.wording = std::move(wording)};
    for (const auto& [id, title] : ids) numbering.titles[first++] = title;
    return numbering;
  };
  std::vector<Numbering> all{{ids, "have the label map's ids"},
                             shifted(-1, "have ids that are shifted by one, below the label map's"),
                             shifted(1, "have ids that are shifted by one, above the label map's"),
                             counted(0, "are counted from 0 in the label map's order"),
                             counted(1, "are counted from 1 in the label map's order"),
                             counted(-1, "are counted from 0 at the label map's second class")};
  if (countsFromZero) {
    std::swap(all[0], all[3]);
    all.insert(all.begin() + 1, counted(1, "are shifted by one: they are counted from 1, not from 0"));
  }
  return all;
}

/// How often a prediction of each number lies on a label of each class.
using Meetings = std::map<std::pair<std::int64_t, std::string>, std::size_t>;

Meetings countMeetings(const Predictions& predictions, std::span<const PredictedClass> classes,
                       const LabelledImages& labelled) {
  Meetings meetings;
  for (const auto& chunk : labelled.chunks) {
    for (const LabelledImage& image : chunk->images) {
      const auto encounters =
          findEncounters(image, predictions.of(image.record), predictions.inPixels, predictions.onUprightPhotos);
      for (const auto& [label, prediction, iou] : encounters) {
        const PredictedClass& predicted = classes[prediction->classIndex];
        if (predicted.name.empty()) ++meetings[{predicted.number, chunk->classes[label->classIndex]}];
      }
    }
  }
  return meetings;
}

class NumberingJudge {
 public:
  NumberingJudge(std::span<const PredictedClass> classes, Meetings meetings)
      : classes_(classes), meetings_(std::move(meetings)) {}

  const Numbering& choose(const std::vector<Numbering>& all) const {
    const Numbering* chosen = all.data();
    std::size_t bestLead = 0;
    for (const Numbering& other : all) {
      Contest contest{.explainsAll = explainsAll(other) && !explainsAll(all.front())};
      for (const auto& [meeting, count] : meetings_) {
        const bool byOther = other.calls(meeting.first, meeting.second);
        if (byOther != all.front().calls(meeting.first, meeting.second))
          (byOther ? contest.won : contest.lost) += count;
      }
      if (!contest.isPlainlyWon() || contest.won - contest.lost <= bestLead) continue;
      bestLead = contest.won - contest.lost;
      chosen = &other;
    }
    return *chosen;
  }

  /// Looks for a number and a class that keep to each other, although `numbering` says that they differ. A model may
  /// have one such blind spot, but where they are common the numbers mean something else.
  Result<> checkForOtherMeanings(const Numbering& numbering, bool mayRefuse, std::vector<std::string>& warnings) const {
    std::map<std::int64_t, std::size_t> ofNumber;
    std::map<std::string, std::size_t> ofClass;
    std::size_t total = 0;
    for (const auto& [meeting, count] : meetings_) {
      ofNumber[meeting.first] += count;
      ofClass[meeting.second] += count;
      total += count;
    }
    std::size_t astray = 0;
    std::string example;
    for (const auto& [meeting, count] : meetings_) {
      const auto& [number, title] = meeting;
      const bool keepTogether = count >= 4 && count * 5 >= std::max(ofNumber[number], ofClass[title]) * 4;
      if (!keepTogether || numbering.calls(number, title)) continue;
      astray += count;
      if (!example.empty()) continue;
      const auto meant = numbering.titles.find(number);
      example =
          fmt::format("class {} ({}) lies on boxes labelled \"{}\" in {} of {} cases", number,
                      meant == numbering.titles.end() ? "not in the label map" : '"' + printable(meant->second) + '"',
                      printable(title), formatCount(count), formatCount(ofNumber[number]));
    }
    constexpr std::size_t kEnoughCases = 10;
    if (astray < kEnoughCases) return {};
    if (mayRefuse && astray * 3 >= total) {
      return fail({.remedy = Remedy::ChooseLabelMap}, "its classes are not numbered as in the dataset's label map: {}",
                  example);
    }
    warnings.push_back(fmt::format("{}; check that the model has the same label map", example));
    return {};
  }

 private:
  bool explainsAll(const Numbering& numbering) const {
    return std::ranges::all_of(classes_, [&](const PredictedClass& each) {
      return !each.name.empty() || numbering.titles.contains(each.number);
    });
  }

  std::span<const PredictedClass> classes_;
  Meetings meetings_;
};

/// The dataset's classes by each spelling that a file of predictions might use.
std::map<std::string, std::string> titlesByName(const LabelledImages& labelled, const TitlesByNumber& before) {
  std::map<std::string, std::string> titles;
  for (const auto& [id, title] : before) titles.emplace(title, labelled.source->titleNow(title));
  for (const auto& chunk : labelled.chunks) {
    for (const std::string& title : chunk->classes) titles.emplace(title, title);
  }
  for (const LabelMapPtr& map : labelled.source->schema()->labelMaps.maps) {
    for (const LabelClass& each : map->classes())
      titles.insert({{each.title(), each.title()}, {each.name, each.title()}});
  }
  for (const auto& [name, title] : std::map(titles)) titles.emplace(lowerAscii(composedName(name)), title);
  return titles;
}

}  // namespace

Result<ClassMatch> matchClasses(const Predictions& predictions, const LabelledImages& labelled) {
  const auto hasClasses = [](const auto& chunk) { return !std::ranges::all_of(chunk->classes, &std::string::empty); };
  if (predictions.titlesById.empty() && std::ranges::none_of(labelled.chunks, hasClasses))
    return ClassMatch{.titles = std::vector<std::optional<std::string>>(predictions.classes.size(),
                                                                        "")};  // its boxes are all of one kind

  TitlesByNumber renamed;
  for (const auto& [id, title] : predictions.titlesById) renamed[id] = labelled.source->titleNow(title);
  std::vector<Numbering> numberings = numberingsOf(renamed, predictions.countsClassesFromZero);
  // The model may have been trained on an export, after edits that gave the classes other ids.
  const TitlesByNumber edited = labelled.titlesById(predictions.covered);
  for (Numbering& each : numberingsOf(edited, predictions.countsClassesFromZero)) {
    each.wording += ", as the edits left it";
    if (edited != renamed) numberings.push_back(std::move(each));
  }

  ClassMatch match;
  std::vector<PredictedClass> classes = predictions.classes;
  const auto isBareId = [](const auto& each) { return idInTitle(each.second).has_value(); };
  if (!predictions.titlesById.empty() && std::ranges::all_of(predictions.titlesById, isBareId)) {
    for (PredictedClass& each : classes) each.name.clear();  // the dataset has no names to match them with
  }
  const NumberingJudge judge(classes, countMeetings(predictions, classes, labelled));
  const Numbering& numbering = judge.choose(numberings);
  if (&numbering != numberings.data())
    match.warnings.push_back(fmt::format("its classes plainly {}, and are read so", numbering.wording));
  RL_TRY(judge.checkForOtherMeanings(numbering, !predictions.fitUneditedClasses, match.warnings));

  const std::map<std::string, std::string> byName = titlesByName(labelled, predictions.titlesById);
  const auto lookUp = [](const auto& titles, const auto& key) {
    const auto found = titles.find(key);
    return found == titles.end() ? std::nullopt : std::optional(found->second);
  };
  for (const auto& [number, name] : classes) {
    const bool isExact = byName.contains(name);
    match.titles.push_back(name.empty() ? lookUp(numbering.titles, number)
                                        : lookUp(byName, isExact ? name : lowerAscii(composedName(name))));
  }
  return match;
}

}  // namespace rl
