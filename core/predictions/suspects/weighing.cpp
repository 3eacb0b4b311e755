#include "core/predictions/suspects/weighing.h"

#include <numbers>
#include <numeric>
#include <unordered_map>

#include "core/predictions/suspects/detector_habits.h"
#include "core/predictions/suspects/plausibility.h"
#include "core/predictions/suspects/regression.h"

namespace rl {
namespace {

// What is assumed of a dataset's rate of mistakes, as if from this many labels.
constexpr double kUsualRate = 0.01;
constexpr double kUsualRatePull = 200;

/// To start from: predictions take the labels that they overlap by half, those of their own class first.
Beliefs matchByOverlap(const Evidence& evidence) {
  Beliefs beliefs{.pairs = std::vector<LabelStates>(evidence.pairs.size()),
                  .unseen = std::vector<LabelStates>(evidence.labels.size(), {.right = 1}),
                  .missing = std::vector<double>(evidence.predictions.size()),
                  .mistakeRate = kUsualRate};
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < evidence.pairs.size(); ++i) {
    if (evidence.pairs[i].iou >= kMatchingIou) order.push_back(i);
  }
  std::ranges::sort(order, {}, [&](std::size_t i) {
    const Evidence::Pair& pair = evidence.pairs[i];
    return std::tuple(!evidence.isOfOneClass(pair), pair.prediction, -pair.iou, pair.label);
  });
  std::vector<bool> used(evidence.predictions.size());
  for (const std::size_t i : order) {
    const Evidence::Pair& pair = evidence.pairs[i];
    if (used[pair.prediction] || beliefs.unseen[pair.label].right == 0) continue;
    used[pair.prediction] = true;
    beliefs.unseen[pair.label].right = 0;
    beliefs.pairs[i] =
        evidence.isOfOneClass(pair) ? LabelStates{.right = 1} : LabelStates{.right = 0.5, .wrongClass = 0.5};
  }
  return beliefs;
}

/// Of a right label's edges around a prediction's. Detectors are mostly close, and sometimes far off: on one edge of a
/// hidden object, which Student's t allows for, or on all of a vague one, which the wider scales do.
double densityOfRightEdges(const std::array<double, 4>& offsets, double usualError) {
  double sum = 0;
  for (const double scale : {0.75 * usualError, 1.2 * usualError, 1.9 * usualError}) {
    double density = 1;
    for (const double offset : offsets) {
      const double tail = 1 + offset * offset / (3 * scale * scale);
      density *= 2 / (std::numbers::pi * std::numbers::sqrt3 * scale * tail * tail);
    }
    sum += density / 3;
  }
  return sum;
}

/// Of the edges of a box that is drawn carelessly or very carelessly, and so badly that it matters.
double densityOfLooseEdges(const std::array<double, 4>& offsets, double usualError, double iou) {
  const double squares = std::inner_product(offsets.begin(), offsets.end(), offsets.begin(), 0.0);
  double sum = 0;
  for (const double slack : {0.15, 0.3}) {
    const double variance = slack * slack + usualError * usualError;
    const double spread = 2 * std::numbers::pi * variance;
    sum += std::exp(-squares / (2 * variance)) / (spread * spread) / 2;
  }
  constexpr double kTightIou = 0.7;
  constexpr double kShareThatMatters = 2.0 / 3;
  return sum * logistic((kTightIou - iou) / 0.05) / kShareThatMatters;
}

/// Which classes a detector takes for which.
class Confusions {
 public:
  Confusions(const Evidence& evidence, const Beliefs& beliefs)
      : evidence_(evidence), ofPredicted_(evidence.labelsOfClass.size()) {
    for (std::size_t i = 0; i < evidence.pairs.size(); ++i) {
      const Evidence::Pair& pair = evidence.pairs[i];
      const double weight = beliefs.pairs[i].right + beliefs.pairs[i].loose;
      if (weight < 1e-4 || evidence.isOfOneClass(pair)) continue;
      const std::uint32_t predicted = evidence.predictions[pair.prediction].classIndex;
      byClasses_[keyOf(evidence.labels[pair.label].classIndex, predicted)] += weight;
      byLabel_[keyOf(pair.label, predicted)] += weight;
      ofPredicted_[predicted] += weight;
    }
  }

  /// That the object is of the label's class, if it is not of the predicted one. The label does not vouch for itself.
  double chanceOf(const Evidence::Pair& pair, double withoutConfusions) const {
    constexpr double kPull = 2;
    const std::uint32_t predicted = evidence_.predictions[pair.prediction].classIndex;
    const double own = countIn(byLabel_, pair.label, predicted);
    const double alike = countIn(byClasses_, evidence_.labels[pair.label].classIndex, predicted);
    return (std::max(alike - own, 0.0) + kPull * withoutConfusions) / (ofPredicted_[predicted] - own + kPull);
  }

 private:
  using Counts = std::unordered_map<std::uint64_t, double>;

  static std::uint64_t keyOf(std::uint64_t first, std::uint32_t predicted) { return first << 32 | predicted; }
  static double countIn(const Counts& counts, std::uint32_t first, std::uint32_t predicted) {
    const auto found = counts.find(keyOf(first, predicted));
    return found == counts.end() ? 0 : found->second;
  }

  const Evidence& evidence_;
  Counts byClasses_;
  Counts byLabel_;
  std::vector<double> ofPredicted_;
};

/// One round. Each state of a label gets a weight, against that of its prediction being a false alarm. An object has at
/// most one label and one prediction, and belief propagation shares them out under that rule (Williams and Lau, 2014).
class Weigher {
 public:
  Weigher(const Evidence& evidence, std::span<const Plausibility> plausibility, const Beliefs& before)
      : evidence_(evidence),
        plausibility_(plausibility),
        habits_(fitHabits(evidence, before)),
        confusions_(evidence, before),
        rate_(before.mistakeRate) {}

  void weighImage(std::size_t image, Beliefs& beliefs) const {
    const Evidence::Ends& from = evidence_.ends[image];
    const Evidence::Ends& to = evidence_.ends[image + 1];
    const auto pairs = std::span(evidence_.pairs).first(to.pairs).subspan(from.pairs);
    for (std::size_t i = from.labels; i < to.labels; ++i) beliefs.unseen[i] = weighUnseen(i);

    std::vector<double> ratios;  // of each pair's weight to those of its two halves alone
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const LabelStates& weights = beliefs.pairs[from.pairs + i] = weighPair(pairs[i]);
      ratios.push_back(weights.total() / beliefs.unseen[pairs[i].label].total() /
                       (1 + oddsOfMissing(pairs[i].prediction)));
    }

    std::vector<double> offers = ratios;  // to each pair's label, and from it to the prediction
    std::vector<double> claims(pairs.size());
    std::vector<double> offered(to.labels - from.labels);
    std::vector<double> claimed(to.predictions - from.predictions);
    const auto sumOffers = [&] {
      std::ranges::fill(offered, 1);
      for (std::size_t i = 0; i < pairs.size(); ++i) offered[pairs[i].label - from.labels] += offers[i];
    };
    for (int round = 0; round < 25; ++round) {
      sumOffers();
      std::ranges::fill(claimed, 1);
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        claims[i] = ratios[i] / std::max(offered[pairs[i].label - from.labels] - offers[i], 1.0);
        claimed[pairs[i].prediction - from.predictions] += claims[i];
      }
      for (std::size_t i = 0; i < pairs.size(); ++i)
        offers[i] = ratios[i] / std::max(claimed[pairs[i].prediction - from.predictions] - claims[i], 1.0);
    }
    sumOffers();

    const auto scaleTo = [](LabelStates& states, double total) {
      states = states * (total / std::max(states.total(), std::numeric_limits<double>::min()));
    };
    for (std::size_t i = 0; i < pairs.size(); ++i)
      scaleTo(beliefs.pairs[from.pairs + i], offers[i] / offered[pairs[i].label - from.labels]);
    for (std::size_t i = from.labels; i < to.labels; ++i) scaleTo(beliefs.unseen[i], 1 / offered[i - from.labels]);
    for (std::size_t i = from.predictions; i < to.predictions; ++i)
      beliefs.missing[i] = oddsOfMissing(i) / (1 + oddsOfMissing(i)) / claimed[i - from.predictions];
  }

  const DetectorHabits& habits() const { return habits_; }

 private:
  double oddsOfMissing(std::size_t prediction) const { return rate_ * habits_.oddsOfObject[prediction]; }

  LabelStates weighUnseen(std::size_t label) const {
    const Plausibility& expected = plausibility_[label];
    const double share = evidence_.shareOfClass(evidence_.labels[label].classIndex, 1);
    const double overlooked = 1 - habits_.chanceOfSeeing[label];
    return {.right = expected.asObject * overlooked,
            .wrongClass = rate_ * share * expected.asAnyObject * (1 - habits_.chanceOfSeeingAny[label]),
            .loose = rate_ * expected.asLooseBox * overlooked,
            .spurious = rate_ * expected.asStrayBox};
  }

  LabelStates weighPair(const Evidence::Pair& pair) const {
    const Evidence::Prediction& prediction = evidence_.predictions[pair.prediction];
    const std::array<double, 4> offsets = edgeOffsets(evidence_, pair);
    const double error = habits_.edgeError[pair.prediction];
    const double odds = habits_.oddsOfObject[pair.prediction] / (prediction.box.area() * prediction.box.area());
    const double withRightEdges = odds * densityOfRightEdges(offsets, error);

    // The chances that the object is of the label's class, and that a slip would give it that class.
    const double modelIsRight = habits_.classIsRight[pair.prediction];
    const double share = evidence_.shareOfClass(evidence_.labels[pair.label].classIndex, 1);
    double isOfClass = modelIsRight;
    double slipsToClass = (1 - modelIsRight) * share;
    if (!evidence_.isOfOneClass(pair)) {
      const double others = 1 - evidence_.shareOfClass(prediction.classIndex);
      const double confused = confusions_.chanceOf(pair, std::min(plausibility_[pair.label].classChance / others, 1.0));
      constexpr double kLikeTheModel = 0.2;  // the part of people's slips that are between classes that it confuses too
      isOfClass = (1 - modelIsRight) * confused;
      slipsToClass += modelIsRight * std::lerp(share / others, confused, kLikeTheModel);
    }
    return {.right = withRightEdges * isOfClass,
            .wrongClass = rate_ * withRightEdges * slipsToClass,
            .loose = rate_ * odds * densityOfLooseEdges(offsets, error, pair.iou) * isOfClass};
  }

  const Evidence& evidence_;
  std::span<const Plausibility> plausibility_;
  DetectorHabits habits_;
  Confusions confusions_;
  double rate_;
};

double rateOfMistakes(const Beliefs& beliefs) {
  double mistakes = 0;
  for (const LabelStates& each : beliefs.pairs) mistakes += each.mistaken();
  for (const LabelStates& each : beliefs.unseen) mistakes += each.mistaken();
  constexpr double kKindsOfLabel = 3;
  constexpr double kHighestRate = 0.1;  // beyond it, a poor model is likelier than such labels
  return std::min((mistakes / kKindsOfLabel + kUsualRatePull * kUsualRate) /
                      (static_cast<double>(beliefs.unseen.size()) + kUsualRatePull),
                  kHighestRate);
}

/// An object without a label is worth a question only if the prediction names it rightly, and if it lies apart from the
/// labels, as objects mostly do.
void discountMissing(const Evidence& evidence, const DetectorHabits& habits, std::vector<double>& missing) {
  std::vector<double> apart(missing.size(), 1);
  for (const Evidence::Pair& pair : evidence.pairs) {
    const double usualLimit = evidence.isOfOneClass(pair) ? 0.45 : 0.7;
    apart[pair.prediction] = std::min(apart[pair.prediction], logistic((usualLimit - pair.iou) / 0.08));
  }
  for (std::size_t i = 0; i < missing.size(); ++i) missing[i] *= apart[i] * habits.classIsRight[i];
}

}  // namespace

Result<Beliefs> weighEvidence(const Evidence& evidence, Job& job) {
  constexpr int kRounds = 4;
  constexpr std::size_t kImagesAtOnce = 64;
  const std::size_t images = evidence.ends.size() - 1;
  job.beginStage("Ranking suspects", kRounds);
  const std::vector<Plausibility> plausibility = judgePlausibility(evidence);
  Beliefs beliefs = matchByOverlap(evidence);
  for (int round = 1; round <= kRounds; ++round) {
    const Weigher weigher(evidence, plausibility, beliefs);
    RL_TRY(runInParallel(job, images / kImagesAtOnce + 1, [&](std::size_t part) -> Result<> {
      for (std::size_t image = part * kImagesAtOnce; image < std::min(images, (part + 1) * kImagesAtOnce); ++image)
        weigher.weighImage(image, beliefs);
      return {};
    }));
    beliefs.mistakeRate = rateOfMistakes(beliefs);
    if (round == kRounds) discountMissing(evidence, weigher.habits(), beliefs.missing);
    job.advance(1);
  }
  return beliefs;
}

}  // namespace rl
