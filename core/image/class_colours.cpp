#include "core/image/class_colours.h"

#include <array>
#include <cmath>

namespace rl {
namespace {

// Bright enough to stand out on a photo and to carry dark text.
constexpr std::array<QRgb, 12> kDistinctColours{0x4ade80, 0xf472b6, 0x38bdf8, 0xfacc15, 0xfb7a4b, 0xb79cff,
                                                0x2ee6d6, 0xff6b7d, 0xbef264, 0x7f9cff, 0xf0abfc, 0xe5b887};

QColor colourNumber(std::size_t number) {
  if (number < kDistinctColours.size()) return {kDistinctColours[number]};
  constexpr double kGoldenRatio = 0.618033988749895;  // keeps each new hue far from the last few
  const auto hue = static_cast<float>(std::fmod(static_cast<double>(number) * kGoldenRatio, 1.0));
  return QColor::fromHslF(hue, number % 2 == 0 ? 0.85F : 0.6F, number % 3 == 0 ? 0.76F : 0.64F).toRgb();
}

}  // namespace

void ClassColours::add(const QString& name) {
  if (!has(name)) set(name, colourNumber(added_++));
}

void ClassColours::setNumber(const QString& name, std::size_t number) {
  set(name, colourNumber(number));
  added_ = std::max(added_, number + 1);
}

QColor ClassColours::operator[](const QString& name) const {
  const auto found = colours_.constFind(name);
  return found != colours_.constEnd() ? *found : colourNumber(qChecksum(name.toUtf8()));
}

QColor inkOn(QColor background) {
  return qGray(background.rgb()) > 115 ? QColor(0x11, 0x13, 0x17) : QColor(Qt::white);
}

}  // namespace rl
