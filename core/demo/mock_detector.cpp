#include "core/demo/mock_detector.h"

#include "core/demo/dice.h"
#include "core/predictions/pixel_box.h"

namespace rl {

std::vector<std::string> mockPredictions(const Scene& scene, std::size_t imageId) {
  Dice dice(static_cast<std::uint32_t>(imageId) * 104729 + 7);
  std::vector<std::string> entries;
  const auto predict = [&](const ExactBox& around, double slack, std::size_t figure, double score) {
    ExactBox box = around;
    for (double* side : {&box.xmin, &box.xmax}) *side += around.width() * dice.between(-slack, slack);
    for (double* side : {&box.ymin, &box.ymax}) *side += around.height() * dice.between(-slack, slack);
    const PixelBox pixels = PixelBox::of(box, scene.image.size());
    entries.push_back(fmt::format(
        R"({{"image_id": {}, "category_id": {}, "bbox": [{:.1f}, {:.1f}, {:.1f}, {:.1f}], "score": {:.3f}}})", imageId,
        figure + 1, pixels.x, pixels.y, pixels.width, pixels.height, score));
  };
  const auto anyFigure = [&] { return dice.below(kFigureNames.names.size()); };

  for (const Scene::Object& object : scene.objects) {
    const ExactBox box = object.box.as<double>();
    const double luck = dice.between(0, 1);
    const double score = luck < 0.12 ? dice.between(0.15, 0.55) : dice.between(0.55, 0.98);
    const std::size_t figure = luck < 0.05 ? anyFigure() : static_cast<std::size_t>(object.figure);
    if (luck > 0.01) predict(box, 0.16 - 0.12 * score, figure, score);
    if (luck > 0.9) predict(box, 0.25, figure, score * 0.3);
  }
  if (dice.below(3) == 0) {
    const double x = dice.between(0.05, 0.75);
    const double y = dice.between(0.05, 0.75);
    const std::size_t figure = anyFigure();
    predict({x, y, x + 0.15, y + 0.15}, 0.3, figure, 0.05 + 0.55 * std::pow(dice.between(0, 1), 2));
  }
  return entries;
}

}  // namespace rl
