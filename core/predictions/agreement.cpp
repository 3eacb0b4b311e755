#include "core/predictions/agreement.h"

#include "core/image/orientation.h"

namespace rl {

PixelBox placeOn(const LabelledImage& image, const PixelBox& box, bool inPixels, bool onUprightPhoto) {
  const Orientation orientation(onUprightPhoto ? image.orientation : 1);
  if (inPixels && orientation.exif() == 1) return box;
  const ExactBox fractions = box.fractionsOf(inPixels ? orientation.turned(image.unit()) : QSizeF(1, 1));
  return PixelBox::of(orientation.toStored(fractions), image.unit());
}

std::vector<Encounter> findEncounters(const LabelledImage& image, std::span<const Prediction> predictions,
                                      bool inPixels, bool onUprightPhoto) {
  // With every weak guess included, some box would lie on almost anything.
  constexpr std::size_t kMost = 50;
  const std::size_t strongest = std::min({predictions.size(), 2 * image.labels.size(), kMost});
  std::vector<Encounter> encounters;
  for (const Prediction& prediction : predictions.first(strongest)) {
    const PixelBox box = placeOn(image, prediction.box, inPixels, onUprightPhoto);
    const auto nearest =
        std::ranges::max_element(image.labels, {}, [&](const Label& each) { return box.iou(each.box); });
    const bool isNew = std::ranges::find(encounters, &*nearest, &Encounter::label) == encounters.end();
    const double iou = box.iou(nearest->box);
    if (isNew && iou >= kMatchingIou) encounters.push_back({&*nearest, &prediction, iou});
  }
  return encounters;
}

}  // namespace rl
