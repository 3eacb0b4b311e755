#include "core/predictions/suspects/evidence.h"

namespace rl {
namespace {

bool isWeighable(const ExactBox& box) {
  constexpr double kLeastSide = 1e-5;
  return box.width() > kLeastSide && box.height() > kLeastSide && std::max(box.width(), box.height()) < 2 &&
         std::max(std::abs(box.centreX()), std::abs(box.centreY())) < 2;
}

bool liesInCrowd(const ComparedImage& image, const Prediction& prediction) {
  return std::ranges::any_of(image.labels, [&](const Label& label) {
    return label.crowd && label.classIndex == prediction.classIndex && label.overlap(prediction.box) >= kMatchingIou;
  });
}

}  // namespace

Evidence::Evidence(const Compared& compared) : labelsOfClass(compared.classes.size()) {
  for (std::uint32_t index = 0; index < compared.images.size(); ++index) {
    const ComparedImage& image = compared.images[index];
    if (!compared.wasSurelyRunOn(image)) continue;
    for (std::uint32_t object = 0; object < image.labels.size(); ++object) {
      const rl::Label& label = image.labels[object];
      if (!label.counts() || !isWeighable(label.stored.as<double>())) continue;
      labels.push_back({index, object, label.classIndex, label.stored.as<double>()});
      ++labelsOfClass[label.classIndex];
    }
    addPredictions(image, index);
    ends.push_back({labels.size(), predictions.size(), pairs.size()});
  }
  classesInUse_ +=
      static_cast<double>(std::ranges::count_if(labelsOfClass, [](std::size_t count) { return count > 0; }));
}

void Evidence::addPredictions(const ComparedImage& image, std::uint32_t index) {
  constexpr double kLeastIou = 0.1;
  // Weaker ones tell nothing more, and the work grows with the square of their number.
  const std::size_t most = std::clamp<std::size_t>(3 * image.labels.size(), 100, 5000);
  std::vector<const ComparedPrediction*> stronger;
  for (const ComparedPrediction& each : image.predictions) {
    if (stronger.size() == most) break;
    Prediction prediction{index, each.classIndex, each.box.fractionsOf(image.unit), each.score};
    if (!isWeighable(prediction.box)) continue;
    prediction.inCrowd = liesInCrowd(image, each);

    for (const ComparedPrediction* other : stronger) {
      double& overlap = other->classIndex == each.classIndex ? prediction.ofOwnClass : prediction.ofOtherClass;
      overlap = std::max(overlap, each.box.iou(other->box));
    }
    for (auto label = static_cast<std::uint32_t>(ends.back().labels); label < labels.size(); ++label) {
      const double iou = each.box.iou(image.labels[labels[label].object].box);
      if (iou > kLeastIou) pairs.push_back({label, static_cast<std::uint32_t>(predictions.size()), iou});
    }
    predictions.push_back(prediction);
    stronger.push_back(&each);
  }
}

double Evidence::shareOfClass(std::uint32_t classIndex, double without) const {
  return (static_cast<double>(labelsOfClass[classIndex]) - without + 0.5) /
         (static_cast<double>(labels.size()) - without + 0.5 * classesInUse_);
}

}  // namespace rl
