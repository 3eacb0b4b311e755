#pragma once

#include <string>
#include <vector>

#include <QImage>

#include "core/demo/figures.h"
#include "core/image/box.h"

namespace rl {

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
