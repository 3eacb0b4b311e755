#include "core/predictions/scores/error_kinds.h"

#include "core/predictions/scores/precision.h"

namespace rl {
namespace {

/// A prediction, and what becomes of it if the errors of its kind are put right.
struct Diagnosis {
  double score = 0;
  std::uint32_t classIndex = 0;
  std::optional<ErrorKind> error;
  std::optional<std::uint32_t> wouldFind;  ///< the class of that label; else it would be removed
};

class ErrorCounter {
 public:
  explicit ErrorCounter(std::size_t classCount) : labels_(classCount), missed_(classCount) {}

  void add(const ComparedImage& image) {
    using enum ComparedPrediction::Outcome;
    constexpr std::size_t kMostInImage = 100;
    const auto predictions = std::span(image.predictions).first(std::min(image.predictions.size(), kMostInImage));
    std::vector<bool> explained(image.labels.size());
    for (const ComparedPrediction& each : predictions) {
      if (each.outcome == Found) explained[each.label] = true;
    }
    for (const ComparedPrediction& each : predictions) {
      if (each.outcome == InCrowd) continue;
      Diagnosis& diagnosis = diagnoses_.emplace_back(Diagnosis{each.score, each.classIndex});
      if (each.outcome == Found) continue;
      const auto [kind, label] = diagnose(image, each);
      diagnosis.error = kind;
      if (!label || explained[*label]) continue;
      explained[*label] = true;
      diagnosis.wouldFind = image.labels[*label].classIndex;
    }
    for (std::size_t i = 0; i < image.labels.size(); ++i) {
      if (!image.labels[i].counts()) continue;
      ++labels_[image.labels[i].classIndex];
      if (!explained[i]) ++missed_[image.labels[i].classIndex];
    }
  }

  std::vector<ErrorsOfKind> finish() {
    std::ranges::stable_sort(diagnoses_, std::greater(), &Diagnosis::score);
    const double asItIs = ap50Without(std::nullopt);
    std::vector<ErrorsOfKind> errors;
    for (std::size_t i = 0; i < kErrorKindNames.names.size(); ++i) {
      const auto kind = static_cast<ErrorKind>(i);
      const std::size_t count = kind == ErrorKind::Missed
                                    ? std::accumulate(missed_.begin(), missed_.end(), std::size_t{0})
                                    : static_cast<std::size_t>(std::ranges::count(diagnoses_, kind, &Diagnosis::error));
      errors.push_back({kind, count, std::max(0.0, ap50Without(kind) - asItIs)});
    }
    return errors;
  }

 private:
  /// With the label that a prediction of the wrong class or in the wrong place was meant for.
  static std::pair<ErrorKind, std::optional<std::size_t>> diagnose(const ComparedImage& image,
                                                                   const Prediction& prediction) {
    constexpr double kBackgroundIou = 0.1;
    struct Nearest {
      double iou = 0;
      std::size_t label = 0;
    };
    Nearest own;
    Nearest other;
    for (std::size_t i = 0; i < image.labels.size(); ++i) {
      const Label& label = image.labels[i];
      Nearest& nearest = label.classIndex == prediction.classIndex ? own : other;
      const double iou = label.counts() ? prediction.box.iou(label.box) : 0;
      if (iou > nearest.iou) nearest = {iou, i};
    }
    if (own.iou >= kBackgroundIou && own.iou <= kMatchingIou) return {ErrorKind::Localization, own.label};
    if (other.iou >= kMatchingIou) return {ErrorKind::Classification, other.label};
    if (own.iou >= kMatchingIou) return {ErrorKind::Duplicate, std::nullopt};
    return {other.iou <= kBackgroundIou ? ErrorKind::Background : ErrorKind::Both, std::nullopt};
  }

  double ap50Without(std::optional<ErrorKind> kind) const {
    std::vector<std::vector<bool>> hits(labels_.size());
    for (const Diagnosis& each : diagnoses_) {
      if (!each.error || each.error != kind) {
        hits[each.classIndex].push_back(!each.error);
      } else if (each.wouldFind) {
        hits[*each.wouldFind].push_back(true);
      }
    }
    double sum = 0;
    double classes = 0;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const std::size_t labels = labels_[i] - (kind == ErrorKind::Missed ? missed_[i] : 0);
      // A class whose labels were all missed is still there if something is predicted as it.
      if (labels_[i] == 0 || (labels == 0 && hits[i].empty())) continue;
      sum += averagePrecision(precisionCurve(hits[i], labels));
      ++classes;
    }
    return classes > 0 ? sum / classes : 0;
  }

  std::vector<Diagnosis> diagnoses_;
  std::vector<std::size_t> labels_;  // by class
  std::vector<std::size_t> missed_;
};

}  // namespace

std::vector<ErrorsOfKind> countErrors(std::span<const ComparedImage* const> images, std::size_t classCount) {
  ErrorCounter counter(classCount);
  for (const ComparedImage* image : images) counter.add(*image);
  return counter.finish();
}

}  // namespace rl
