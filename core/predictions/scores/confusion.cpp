#include "core/predictions/scores/confusion.h"

namespace rl {

std::vector<ConfusionCase> confusionCasesOf(const ComparedImage& image, double minScore) {
  using enum ComparedPrediction::Outcome;
  std::vector<std::uint32_t> missed;
  for (std::uint32_t i = 0; i < image.labels.size(); ++i) {
    if (image.labels[i].isMissedAt(minScore)) missed.push_back(i);
  }

  std::vector<ConfusionCase> cases;
  for (const ComparedPrediction& prediction : image.predictions) {
    if (prediction.score < minScore) break;
    if (prediction.outcome == InCrowd) continue;
    const auto overlapWith = [&](std::uint32_t i) { return prediction.box.iou(image.labels[i].box); };
    std::optional<std::uint32_t> label;
    if (prediction.outcome == Found) {
      label = prediction.label;
    } else if (const auto nearest = std::ranges::max_element(missed, {}, overlapWith);
               nearest != missed.end() && overlapWith(*nearest) >= kMatchingIou) {
      label = *nearest;
      missed.erase(nearest);
    }
    const auto labelled = label ? std::optional(image.labels[*label].classIndex) : std::nullopt;
    cases.push_back({{labelled, prediction.classIndex}, label, &prediction});
  }
  for (const std::uint32_t i : missed) cases.push_back({{.labelled = image.labels[i].classIndex}, i});
  return cases;
}

}  // namespace rl
