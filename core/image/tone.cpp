#include "core/image/tone.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace rl {

QImage toned(QImage image, const Tone& tone) {
  if (tone == Tone() || image.isNull()) return image;
  std::array<std::uint8_t, 256> levels{};
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const double lifted = std::pow(static_cast<double>(level) / 255, 1 / tone.gamma);
    const double shown = (lifted + tone.brightness - 0.5) * tone.contrast + 0.5;
    levels[level] = static_cast<std::uint8_t>(std::lround(std::clamp(shown, 0.0, 1.0) * 255));
  }
  image.convertTo(image.hasAlphaChannel() ? QImage::Format_ARGB32 : QImage::Format_RGB32);
  for (int y = 0; y < image.height(); ++y) {
    for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(image.scanLine(y)), static_cast<std::size_t>(image.width())))
      pixel = qRgba(levels[qRed(pixel)], levels[qGreen(pixel)], levels[qBlue(pixel)], qAlpha(pixel));
  }
  return image;
}

}  // namespace rl
