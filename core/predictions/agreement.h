#pragma once

#include <cmath>
#include <span>

#include "core/predictions/labelled_images.h"
#include "core/predictions/predictions.h"

/// A file of predictions can often be read in several ways. The labels tell which was meant.
namespace rl {

/// Compares another reading with the usual one.
struct Contest {
  std::size_t won = 0;       ///< cases in which only the other reading agrees with the labels
  std::size_t lost = 0;      ///< those in which only the usual one does
  bool explainsAll = false;  ///< the other gives a meaning to every id in the file, and the usual one does not

  /// More so than a poor model or chance could make it.
  bool isPlainlyWon() const {
    const auto lead = static_cast<double>(won) - static_cast<double>(lost);
    const bool beyondChance = won > 4 * lost && lead >= 3 * std::sqrt(static_cast<double>(won + lost));
    return beyondChance || (lost == 0 && won >= 5) || (explainsAll && won > 2 * lost);
  }
};

/// Where a prediction lies on the stored pixels of `image`.
PixelBox placeOn(const LabelledImage& image, const PixelBox& box, bool inPixels, bool onUprightPhoto);

struct Encounter {
  const Label* label = nullptr;
  const Prediction* prediction = nullptr;
  double iou = 0;
};

/// Each label on which one of the strongest predictions lies, with the strongest that does, whatever their classes.
std::vector<Encounter> findEncounters(const LabelledImage& image, std::span<const Prediction> predictions,
                                      bool inPixels, bool onUprightPhoto);

}  // namespace rl
