#pragma once

#include <vector>

#include <QColor>
#include <QPainterPath>

#include "core/base/names.h"
#include "core/demo/dice.h"

namespace rl {

/// The demo's classes, in the order of their ids.
enum class Figure { Tree, House, Car, Balloon, Star, Boat, Kite, Moon };
inline constexpr EnumNames<Figure, 8> kFigureNames{{"tree", "house", "car", "balloon", "star", "boat", "kite", "moon"}};

struct FigurePart {
  QPainterPath outline;
  QColor colour;
};

/// The parts of a figure from back to front, roughly within the square from (0, 0) to (100, 100).
std::vector<FigurePart> makeFigure(Figure figure, Dice& dice);

}  // namespace rl
