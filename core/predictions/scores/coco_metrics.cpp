#include "core/predictions/scores/coco_metrics.h"

#include <bitset>

namespace rl {
namespace {

constexpr std::size_t kThresholds = 10;
constexpr std::size_t kMostOfOneClass = 100;  // in one image

/// As numpy.linspace(0.5, 0.95, 10) rounds them.
double iouThreshold(std::size_t index) {
  return index + 1 == kThresholds ? 0.95 : static_cast<double>(index) * ((0.95 - 0.5) / 9) + 0.5;
}

struct AreaRange {
  double least;
  double most;
  Metric precision;
  Metric recall;

  /// An area that is unknown lies only in the range of all.
  bool holds(double area) const { return std::isnan(area) ? precision == Metric::Ap : area >= least && area <= most; }
};

constexpr std::array<AreaRange, 4> kAreaRanges{{{0, 1e10, Metric::Ap, Metric::Ar100},
                                                {0, 32 * 32, Metric::ApSmall, Metric::ArSmall},
                                                {32 * 32, 96 * 96, Metric::ApMedium, Metric::ArMedium},
                                                {96 * 96, 1e10, Metric::ApLarge, Metric::ArLarge}}};

/// What one image has of one class.
struct ClassInImage {
  const ComparedImage* image = nullptr;
  std::vector<const Label*> labels;
  std::vector<const Prediction*> predictions;
};

/// How one prediction fared in each range of areas, with a bit for each threshold.
struct Verdicts {
  double score = 0;
  std::size_t rank = 0;  ///< in its image and class
  std::array<std::bitset<kThresholds>, kAreaRanges.size()> hit;
  std::array<std::bitset<kThresholds>, kAreaRanges.size()> ignored;
};

class ClassMeasurer {
 public:
  void add(const ClassInImage& each) {
    const std::size_t first = verdicts_.size();
    overlaps_.clear();
    for (const Prediction* prediction : each.predictions) {
      verdicts_.push_back({.score = prediction->score, .rank = verdicts_.size() - first});
      for (const Label* label : each.labels) overlaps_.push_back(label->overlap(prediction->box));
    }
    for (std::size_t range = 0; range < kAreaRanges.size(); ++range)
      judge(each, range, std::span(verdicts_).subspan(first));
  }

  void finish(ClassMetrics& result) {
    std::ranges::stable_sort(verdicts_, std::greater(), &Verdicts::score);
    result.labels = labels_[0];
    for (std::size_t range = 0; range < kAreaRanges.size(); ++range) {
      if (labels_[range] == 0) continue;
      double sum = 0;
      for (std::size_t threshold = 0; threshold < kThresholds; ++threshold) {
        const PrecisionCurve curve = curveOf(range, threshold);
        sum += averagePrecision(curve);
        if (range == 0 && threshold == 0) result.curve = curve;
        if (range == 0 && threshold == 5) result.metrics[Metric::Ap75] = averagePrecision(curve);
      }
      result.metrics[kAreaRanges[range].precision] = sum / kThresholds;
      result.metrics[kAreaRanges[range].recall] = recallOf(range, kMostOfOneClass);
    }
    if (labels_[0] == 0) return;
    result.metrics[Metric::Ap50] = averagePrecision(result.curve);
    result.metrics[Metric::Ar1] = recallOf(0, 1);
    result.metrics[Metric::Ar10] = recallOf(0, 10);
  }

 private:
  void judge(const ClassInImage& each, std::size_t range, std::span<Verdicts> verdicts) {
    wanted_.clear();
    for (const Label* label : each.labels) wanted_.push_back(!label->crowd && kAreaRanges[range].holds(label->area));
    labels_[range] += static_cast<std::size_t>(std::ranges::count(wanted_, true));
    taken_.assign(each.labels.size(), {});

    for (std::size_t i = 0; i < verdicts.size(); ++i) {
      const double area = each.image->hasSize ? each.predictions[i]->box.area() : std::nan("");
      if (!kAreaRanges[range].holds(area)) verdicts[i].ignored[range].set();
      const auto overlaps = std::span(overlaps_).subspan(i * each.labels.size(), each.labels.size());
      for (std::size_t threshold = 0; threshold < kThresholds; ++threshold) {
        if (std::ranges::none_of(overlaps, [&](double overlap) { return overlap >= iouThreshold(threshold); })) break;
        const std::optional<std::size_t> label = bestLabel(overlaps, threshold);
        if (!label) continue;
        taken_[*label][threshold] = !each.labels[*label]->crowd;
        verdicts[i].hit[range][threshold] = wanted_[*label];
        verdicts[i].ignored[range][threshold] = !wanted_[*label];
      }
    }
  }

  /// One that is wanted in this range goes before any that is not, and of equal ones the last is taken.
  std::optional<std::size_t> bestLabel(std::span<const double> overlaps, std::size_t threshold) const {
    const auto meritOf = [&](std::size_t i) { return std::pair<bool, double>(wanted_[i], overlaps[i]); };
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < overlaps.size(); ++i) {
      if (taken_[i][threshold] || overlaps[i] < iouThreshold(threshold)) continue;
      if (!best || meritOf(i) >= meritOf(*best)) best = i;
    }
    return best;
  }

  PrecisionCurve curveOf(std::size_t range, std::size_t threshold) const {
    std::vector<bool> hits;
    for (const Verdicts& each : verdicts_) {
      if (!each.ignored[range][threshold]) hits.push_back(each.hit[range][threshold]);
    }
    return precisionCurve(hits, labels_[range]);
  }

  double recallOf(std::size_t range, std::size_t mostInImage) const {
    std::size_t hits = 0;
    for (const Verdicts& each : verdicts_) hits += each.rank < mostInImage ? each.hit[range].count() : 0;
    return static_cast<double>(hits) / static_cast<double>(labels_[range] * kThresholds);
  }

  std::vector<Verdicts> verdicts_;
  std::array<std::size_t, kAreaRanges.size()> labels_{};
  // Of the image at hand:
  std::vector<double> overlaps_;  // a row for each prediction
  std::vector<bool> wanted_;
  std::vector<std::bitset<kThresholds>> taken_;
};

}  // namespace

Result<std::vector<ClassMetrics>> measureClasses(std::span<const ComparedImage* const> images, std::size_t classCount,
                                                 Job& job) {
  std::vector<ClassMetrics> results(classCount);
  std::vector<std::vector<ClassInImage>> byClass(classCount);
  for (const ComparedImage* image : images) {
    const auto entryOf = [&](std::uint32_t classIndex) -> ClassInImage& {
      std::vector<ClassInImage>& entries = byClass[classIndex];
      if (entries.empty() || entries.back().image != image) entries.push_back({image});
      return entries.back();
    };
    for (const Label& label : image->labels) {
      if (label.stored.isFinite()) entryOf(label.classIndex).labels.push_back(&label);
    }
    for (const Prediction& prediction : image->predictions) {
      ++results[prediction.classIndex].predictions;
      std::vector<const Prediction*>& list = entryOf(prediction.classIndex).predictions;
      if (list.size() < kMostOfOneClass) list.push_back(&prediction);
    }
  }

  job.beginStage("Scoring predictions", classCount);
  RL_TRY(runInParallel(job, classCount, [&](std::size_t i) -> Result<> {
    ClassMeasurer measurer;
    for (const ClassInImage& each : std::exchange(byClass[i], {})) measurer.add(each);
    measurer.finish(results[i]);
    job.advance(1);
    return {};
  }));
  return results;
}

Metrics meanOf(std::span<const ClassMetrics> classes) {
  Metrics mean;
  for (std::size_t i = 0; i < mean.values.size(); ++i) {
    double sum = 0;
    double count = 0;
    for (const ClassMetrics& each : classes) {
      sum += each.metrics.values[i].value_or(0);
      count += each.metrics.values[i] ? 1 : 0;
    }
    if (count > 0) mean.values[i] = sum / count;
  }
  return mean;
}

}  // namespace rl
