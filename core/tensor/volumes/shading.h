#pragma once

#include <array>

#include <QImage>

#include "core/tensor/volumes/volume.h"

namespace rl {

enum class ColourMap { Grey, Inverted, Viridis, Magma, Diverging };

/// From the colour of a window's low end to that of its high end.
const std::array<QRgb, 256>& coloursOf(ColourMap map);

/// Values outside the window take the colour of its ends. NaN is a pink that no map has.
QImage shade(const Plane& plane, ValueWindow window, ColourMap map);

}  // namespace rl
