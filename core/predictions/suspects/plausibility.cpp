#include "core/predictions/suspects/plausibility.h"

#include <numeric>
#include <unordered_map>

namespace rl {
namespace {

/// Four guesses at a label's class, each the chance that it gives to the class that the label has.
struct ClassGuesses {
  double byDataset = 0;
  double byNeighbours = 0;   ///< the other labels of its image
  double byCompanions = 0;   ///< the classes that go with those elsewhere
  double byPredictions = 0;  ///< elsewhere in its image

  std::array<double, 4> all() const { return {byDataset, byNeighbours, byCompanions, byPredictions}; }
};

class ClassContext {
 public:
  explicit ClassContext(const Evidence& evidence) : evidence_(evidence), companions_(evidence.labelsOfClass.size()) {
    for (std::size_t image = 0; image + 1 < evidence.ends.size(); ++image) {
      const std::map<std::uint32_t, double> present = classesOf(image);
      for (const auto& [first, count] : present) {
        companions_[first].total += static_cast<double>(present.size() - 1);
        for (const auto& [second, ignored] : present) companions_[first].images[second] += first != second ? 1 : 0;
      }
    }
  }

  /// For each label, a mixture of the guesses, in the shares that fit this dataset best.
  std::vector<double> chances() const {
    std::vector<ClassGuesses> guesses;
    for (std::size_t image = 0; image + 1 < evidence_.ends.size(); ++image) guessImage(image, guesses);

    std::array<double, 4> shares{0.25, 0.25, 0.25, 0.25};
    std::vector<double> mixed(guesses.size());
    for (int round = 0; round < 20; ++round) {
      std::array<double, 4> credit{1, 1, 1, 1};
      for (std::size_t i = 0; i < guesses.size(); ++i) {
        const std::array<double, 4> all = guesses[i].all();
        mixed[i] = std::inner_product(all.begin(), all.end(), shares.begin(), 0.0);
        for (std::size_t k = 0; k < all.size(); ++k) credit[k] += shares[k] * all[k] / mixed[i];
      }
      for (std::size_t k = 0; k < shares.size(); ++k) shares[k] = credit[k] / static_cast<double>(guesses.size() + 4);
    }
    return mixed;
  }

 private:
  struct Companions {
    std::unordered_map<std::uint32_t, double> images;  // that have both classes
    double total = 0;
  };

  std::map<std::uint32_t, double> classesOf(std::size_t image) const {
    std::map<std::uint32_t, double> counts;
    for (std::size_t i = evidence_.ends[image].labels; i < evidence_.ends[image + 1].labels; ++i)
      ++counts[evidence_.labels[i].classIndex];
    return counts;
  }

  void guessImage(std::size_t image, std::vector<ClassGuesses>& guesses) const {
    const Evidence::Ends& from = evidence_.ends[image];
    const Evidence::Ends& to = evidence_.ends[image + 1];
    const auto strengthOf = [&](std::size_t i) { return std::max(evidence_.predictions[i].score, 0.0); };
    std::map<std::uint32_t, double> predicted;
    double allPredicted = 0;
    for (std::size_t i = from.predictions; i < to.predictions; ++i) {
      predicted[evidence_.predictions[i].classIndex] += strengthOf(i);
      allPredicted += strengthOf(i);
    }
    std::vector<std::pair<double, double>> onLabel(to.labels - from.labels);  // of its class, and of any
    for (const Evidence::Pair& pair : std::span(evidence_.pairs).first(to.pairs).subspan(from.pairs)) {
      const double strength = pair.iou > 0.3 ? strengthOf(pair.prediction) : 0;
      onLabel[pair.label - from.labels].first += evidence_.isOfOneClass(pair) ? strength : 0;
      onLabel[pair.label - from.labels].second += strength;
    }

    const std::map<std::uint32_t, double> present = classesOf(image);
    const auto neighbours = static_cast<double>(onLabel.size()) - 1;
    for (std::size_t i = 0; i < onLabel.size(); ++i) {
      const std::uint32_t own = evidence_.labels[from.labels + i].classIndex;
      const double share = evidence_.shareOfClass(own, 1);
      const double elsewhere = allPredicted - onLabel[i].second;
      guesses.push_back(
          {.byDataset = share,
           .byNeighbours = neighbours > 0 ? (present.at(own) - 1) / neighbours : share,
           .byCompanions = neighbours > 0 ? byCompanions(own, share, present) : share,
           .byPredictions = elsewhere > 1e-6 ? std::max(predicted[own] - onLabel[i].first, 0.0) / elsewhere : share});
    }
  }

  /// Counted without the image at hand.
  double byCompanions(std::uint32_t own, double share, const std::map<std::uint32_t, double>& present) const {
    constexpr double kPull = 2;
    double sum = 0;
    double classes = 0;
    for (const auto& [other, count] : present) {
      if (other == own && count == 1) continue;
      const Companions& seen = companions_[other];
      sum += (seen.images.at(own) - (other != own ? 1 : 0) + kPull * share) /
             (seen.total - static_cast<double>(present.size() - 1) + kPull);
      ++classes;
    }
    return sum / classes;
  }

  const Evidence& evidence_;
  std::vector<Companions> companions_;
};

/// Student's t with eight degrees of freedom.
double bellDensity(double offset, double variance) {
  const double scale = std::sqrt(0.8 * variance);
  return 0.3867 / scale * std::pow(1 + offset * offset / (8 * scale * scale), -4.5);
}

struct Densities {
  double inClass = 1;
  double overall = 1;
};

/// How usual one measure of each box is among the others of its class, and among all.
std::vector<Densities> densitiesOf(const Evidence& evidence, double (*measure)(const ExactBox&)) {
  const auto count = static_cast<double>(evidence.labels.size());
  std::vector<double> offsets;
  for (const Evidence::Label& label : evidence.labels) offsets.push_back(measure(label.box));
  const double mean = std::accumulate(offsets.begin(), offsets.end(), 0.0) / count;

  struct Sums {
    double first = 0;
    double second = 0;
  };
  std::vector<Sums> byClass(evidence.labelsOfClass.size());
  double variance = 0.01 / count + 1e-4;  // a few boxes, or equal ones, prove no narrow spread
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    offsets[i] -= mean;
    variance += offsets[i] * offsets[i] / count;
    byClass[evidence.labels[i].classIndex].first += offsets[i];
    byClass[evidence.labels[i].classIndex].second += offsets[i] * offsets[i];
  }

  // A class starts out with the mean of all and most of their spread, as if from this many boxes.
  constexpr double kMeanPull = 1.5;
  constexpr double kSpreadPull = 6;
  std::vector<Densities> densities;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const std::uint32_t own = evidence.labels[i].classIndex;
    const auto others = static_cast<double>(evidence.labelsOfClass[own] - 1);
    const double sum = byClass[own].first - offsets[i];
    const double centre = sum / (others + kMeanPull);
    const double squares = std::max(byClass[own].second - offsets[i] * offsets[i] - sum * centre, 0.0);
    const double spread = (squares + kSpreadPull * 0.7 * variance) / (others + kSpreadPull);
    densities.push_back({.inClass = bellDensity(offsets[i] - centre, spread * (1 + 1 / (others + kMeanPull))),
                         .overall = bellDensity(offsets[i], variance)});
  }
  return densities;
}

}  // namespace

std::vector<Plausibility> judgePlausibility(const Evidence& evidence) {
  const std::vector<double> inContext = ClassContext(evidence).chances();
  const auto sizes = densitiesOf(evidence, logSizeOf);
  const auto shapes = densitiesOf(evidence, [](const ExactBox& box) { return std::log(box.aspect(1)); });
  const auto columns = densitiesOf(evidence, [](const ExactBox& box) { return box.centreX(); });
  const auto rows = densitiesOf(evidence, [](const ExactBox& box) { return box.centreY(); });
  const double usualCount = static_cast<double>(evidence.labels.size()) / static_cast<double>(evidence.ends.size() - 1);

  std::vector<Plausibility> judged;
  for (std::size_t i = 0; i < evidence.labels.size(); ++i) {
    const Evidence::Label& label = evidence.labels[i];
    const double anywhere = columns[i].overall * rows[i].overall;
    const double overall = sizes[i].overall * shapes[i].overall * anywhere;
    const double ownForm = sizes[i].inClass * shapes[i].inClass;
    constexpr double kUnusual = 0.1;    // the part of a class that keeps to none of its habits
    constexpr double kOfAnyForm = 0.3;  // the part of stray boxes that are not even shaped like their class
    const double inClass = std::lerp(ownForm * columns[i].inClass * rows[i].inClass, overall, kUnusual);

    const auto neighbours = static_cast<double>(
        std::ranges::equal_range(evidence.labels, label.image, {}, &Evidence::Label::image).size() - 1);
    // The area turns a density of centre, size and shape into one of corners.
    const double objects = std::max(neighbours + usualCount, 1.0) / 2 / label.box.area();
    judged.push_back({.classChance = std::min(inContext[i] * inClass / overall, 1.0),
                      .asObject = objects * inContext[i] * inClass,
                      .asAnyObject = objects * overall,
                      .asLooseBox = objects * inContext[i] * std::midpoint(inClass, overall),
                      .asStrayBox = usualCount / label.box.area() * evidence.shareOfClass(label.classIndex, 1) *
                                    std::lerp(ownForm * anywhere, overall, kOfAnyForm)});
  }
  return judged;
}

}  // namespace rl
