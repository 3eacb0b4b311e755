#include "core/predictions/suspects/detector_habits.h"

#include <numeric>

#include "core/predictions/suspects/regression.h"

namespace rl {
namespace {

template <typename Items, typename Measure>
std::vector<double> columnOf(const Items& items, Measure measure) {
  std::vector<double> column(items.size());
  std::ranges::transform(items, column.begin(), measure);
  return column;
}

template <typename Items>
std::vector<std::uint32_t> classColumnOf(const Items& items) {
  std::vector<std::uint32_t> column(items.size());
  std::ranges::transform(items, column.begin(), [](const auto& each) { return each.classIndex; });
  return column;
}

Cases casesOfPredictions(const Evidence& evidence) {
  using Each = const Evidence::Prediction&;
  const auto& predictions = evidence.predictions;
  std::vector<double> scores = columnOf(predictions, [](Each each) { return each.score; });
  std::ranges::sort(scores);
  const auto rankOf = [&](Each each) {
    const auto [first, end] = std::ranges::equal_range(scores, each.score);
    return static_cast<double>((first - scores.begin()) + (end - scores.begin())) /
           static_cast<double>(2 * scores.size());
  };
  const auto logOddsOf = [&](Each each) {
    const bool areChances = scores.front() >= 0 && scores.back() <= 1;
    const double chance = std::clamp(areChances ? each.score : rankOf(each), 1e-4, 1 - 1e-4);
    return std::log(chance / (1 - chance));
  };
  return {
      .columns = {columnOf(predictions, rankOf), columnOf(predictions, [](Each each) { return logSizeOf(each.box); }),
                  columnOf(predictions, [](Each each) { return each.ofOwnClass; }), columnOf(predictions, logOddsOf),
                  columnOf(predictions, [](Each each) { return each.ofOtherClass * each.ofOtherClass; }),
                  columnOf(predictions, [](Each each) { return each.inCrowd ? 1 : 0; })},
      .classes = classColumnOf(predictions),
      .classCount = evidence.labelsOfClass.size()};
}

/// Collects a weighted mean for each case.
struct Observations : Target {
  Observations(Kind kind, std::size_t cases, double classPull)
      : Target{kind, std::vector<double>(cases), std::vector<double>(cases), classPull} {}

  void add(std::size_t at, double value, double weight) {
    weights[at] += weight;
    if (weights[at] > 0) values[at] += (value - values[at]) * weight / weights[at];
  }
};

void fitPredictions(const Evidence& evidence, const Beliefs& beliefs, DetectorHabits& habits) {
  constexpr double kFinestError = 0.005;
  const std::size_t count = evidence.predictions.size();
  Target isObject{.values = beliefs.missing, .weights = std::vector<double>(count, 1)};
  Observations classIsRight(Target::Kind::Chance, count, 1);
  Observations logError(Target::Kind::Number, count, 4);
  for (std::size_t i = 0; i < evidence.pairs.size(); ++i) {
    const Evidence::Pair& pair = evidence.pairs[i];
    const LabelStates& believed = beliefs.pairs[i];
    if (believed.total() < 1e-4) continue;
    isObject.values[pair.prediction] = std::min(isObject.values[pair.prediction] + believed.total(), 1.0);
    classIsRight.add(pair.prediction, evidence.isOfOneClass(pair) ? 1 : 0, believed.right + believed.loose);
    for (const double offset : edgeOffsets(evidence, pair))
      logError.add(pair.prediction, std::log(std::abs(offset) + kFinestError),
                   (believed.right + believed.wrongClass) / 4);
  }

  Cases cases = casesOfPredictions(evidence);
  habits.oddsOfObject = columnOf(regress(cases, isObject), [](double logOdds) { return std::exp(logOdds); });
  habits.classIsRight = columnOf(regress(cases, classIsRight), logistic);
  cases.columns.resize(3);
  // With next to nothing found, the fit stays at zero, which would mean errors as large as the box.
  habits.edgeError = columnOf(regress(cases, logError), [](double log) { return std::min(std::exp(log), 0.2); });
}

void fitLabels(const Evidence& evidence, const Beliefs& beliefs, DetectorHabits& habits) {
  using Each = const Evidence::Label&;
  Target seen;
  for (const LabelStates& unseen : beliefs.unseen) {
    seen.weights.push_back(1 - unseen.spurious);
    seen.values.push_back(std::clamp((1 - unseen.total()) / (1 - unseen.spurious + 1e-9), 0.0, 1.0));
  }
  const std::vector<double> sizes = columnOf(evidence.labels, [](Each each) { return logSizeOf(each.box); });
  const double usual = std::accumulate(sizes.begin(), sizes.end(), 0.0) / static_cast<double>(sizes.size());
  Cases cases{.columns = {sizes, columnOf(sizes, [&](double size) { return (size - usual) * (size - usual); })},
              .classes = std::vector<std::uint32_t>(sizes.size())};
  habits.chanceOfSeeingAny = columnOf(regress(cases, seen), logistic);

  std::map<std::pair<std::uint32_t, std::uint32_t>, double> alike;  // by image and class
  for (Each each : evidence.labels) ++alike[{each.image, each.classIndex}];
  cases.columns.push_back(
      columnOf(evidence.labels, [&](Each each) { return std::log(alike[{each.image, each.classIndex}]); }));
  cases.classes = classColumnOf(evidence.labels);
  cases.classCount = evidence.labelsOfClass.size();
  habits.chanceOfSeeing = columnOf(regress(cases, seen), logistic);
}

}  // namespace

std::array<double, 4> edgeOffsets(const Evidence& evidence, const Evidence::Pair& pair) {
  const ExactBox& label = evidence.labels[pair.label].box;
  const ExactBox& predicted = evidence.predictions[pair.prediction].box;
  return {(label.xmin - predicted.xmin) / predicted.width(), (label.ymin - predicted.ymin) / predicted.height(),
          (label.xmax - predicted.xmax) / predicted.width(), (label.ymax - predicted.ymax) / predicted.height()};
}

DetectorHabits fitHabits(const Evidence& evidence, const Beliefs& beliefs) {
  DetectorHabits habits;
  fitPredictions(evidence, beliefs, habits);
  fitLabels(evidence, beliefs, habits);
  return habits;
}

}  // namespace rl
