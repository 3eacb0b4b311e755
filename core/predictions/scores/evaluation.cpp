#include "core/predictions/scores/evaluation.h"

namespace rl {

std::vector<std::uint32_t> Evaluation::classesInUse() const {
  std::vector<std::uint32_t> used;
  for (std::uint32_t i = 0; i < classes.size(); ++i) {
    if (classes[i].labels + classes[i].predictions > 0) used.push_back(i);
  }
  std::ranges::stable_sort(used, std::greater(), [&](std::uint32_t i) { return classes[i].labels; });
  return used;
}

Result<Evaluation> evaluate(const ShownPredictions& shown, const RecordSet* only, Job& job) {
  const Compared& compared = *shown.compared;
  std::vector<const ComparedImage*> images;
  for (const ComparedImage& image : compared.images) {
    if (!only || only->contains(image.record)) images.push_back(&image);
  }
  // pycocotools settles equal scores by the ids of their images, so the order of the records must not matter.
  if (std::ranges::all_of(images, [](const ComparedImage* image) { return image->sourceId.has_value(); }))
    std::ranges::stable_sort(images, {}, [](const ComparedImage* image) { return *image->sourceId; });

  Evaluation evaluation{.shown = shown, .images = images.size()};
  RL_ASSIGN(evaluation.classes, measureClasses(images, compared.classes.size(), job));
  evaluation.metrics = meanOf(evaluation.classes);
  evaluation.errors = countErrors(images, compared.classes.size());
  for (const ComparedImage* image : images) {
    for (const ConfusionCase& each : confusionCasesOf(*image, shown.minScore)) ++evaluation.confusion[each.cell];
  }
  return evaluation;
}

}  // namespace rl
