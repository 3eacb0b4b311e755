#pragma once

#include <QImage>

namespace rl {

/// How pictures are brightened for the eye. No record is changed by it.
struct Tone {
  double brightness = 0;  ///< added, as a share of white
  double contrast = 1;    ///< about the middle grey
  double gamma = 1;       ///< above 1 it lifts the shadows

  bool operator==(const Tone&) const = default;
};

QImage toned(QImage image, const Tone& tone);

}  // namespace rl
