#pragma once

#include <string>
#include <vector>

#include <QImage>

#include "core/base/names.h"
#include "core/image/box.h"

namespace rl {

/// The demo's classes, in the order of their ids.
enum class Figure { Tree, House, Car, Balloon, Star, Boat, Kite, Moon };
inline constexpr EnumNames<Figure, 8> kFigureNames{{"tree", "house", "car", "balloon", "star", "boat", "kite", "moon"}};

struct Scene {
  struct Object {
    Figure figure;
    Box box;
  };

  std::string setting;  ///< "meadow", "coast"…
  QImage image;
  std::vector<Object> objects;
};

/// A landscape with at least one figure in it. Needs no QGuiApplication.
Scene drawScene(std::uint32_t seed);

}  // namespace rl
