#include "core/tensor/volumes/shading.h"

#include <algorithm>
#include <cmath>

namespace rl {
namespace {

constexpr QRgb kNanColour = 0xffff2bd6;

std::array<QRgb, 256> blendStops(const std::vector<QRgb>& stops) {
  std::array<QRgb, 256> colours{};
  const int spans = static_cast<int>(stops.size()) - 1;
  for (int i = 0; i < 256; ++i) {
    const int stop = std::min(i * spans / 255, spans - 1);
    const int share = i * spans - stop * 255;
    const auto mix = [&](int (*part)(QRgb)) {
      return (part(stops[stop]) * (255 - share) + part(stops[stop + 1]) * share + 127) / 255;
    };
    colours[i] = qRgb(mix(qRed), mix(qGreen), mix(qBlue));
  }
  return colours;
}

}  // namespace

const std::array<QRgb, 256>& coloursOf(ColourMap map) {
  // Viridis and Magma follow the public-domain maps of van der Walt and Smith, through nine of their colours.
  static const std::array maps{
      blendStops({0x000000, 0xffffff}), blendStops({0xffffff, 0x000000}),
      blendStops({0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}),
      blendStops({0x000004, 0x1d1147, 0x51127c, 0x832681, 0xb73779, 0xe75263, 0xfc8961, 0xfec488, 0xfcfdbf}),
      blendStops({0x2350b5, 0x86abf0, 0xf2f2f2, 0xf09a7a, 0xb3182b})};
  return maps[static_cast<std::size_t>(map)];
}

QImage shade(const Plane& plane, ValueWindow window, ColourMap map) {
  QImage image(static_cast<int>(plane.columns), static_cast<int>(plane.rows), QImage::Format_RGB32);
  const std::array<QRgb, 256>& colours = coloursOf(map);
  const double gain = 256 / window.width();
  const double* value = plane.values.data();
  for (int y = 0; y < image.height(); ++y) {
    for (QRgb& pixel : std::span(reinterpret_cast<QRgb*>(image.scanLine(y)), image.width())) {
      const double level = (*value - window.low) * gain;
      pixel = std::isnan(*value++) ? kNanColour : colours[level > 0 ? static_cast<int>(std::min(level, 255.0)) : 0];
    }
  }
  return image;
}

}  // namespace rl
