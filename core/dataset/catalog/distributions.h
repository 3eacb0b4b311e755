#pragma once

#include <array>
#include <cstdint>

#include "core/image/box.h"

namespace rl {

/// How boxes are spread. The bins are bounded exactly as the filter's box.area, box.aspect, box.x and box.y compare, so
/// that a bin's count is that of its filter.
struct Distributions {
  static constexpr std::size_t kAreaBins = 15;
  static constexpr std::array<float, 10> kAspectEdges{0.125F, 0.25F, 0.4F, 0.6F, 0.85F, 1.2F, 1.7F, 2.5F, 4, 8};
  static constexpr std::size_t kCells = 16;

  /// Where a bin starts: each holds twice the area of the one before. The first and the last are open-ended.
  static double areaFrom(std::size_t bin);

  void add(const Box& box, float imageAspect);
  void add(const Distributions& other);

  std::array<std::uint64_t, kAreaBins> boxesByArea{};
  std::array<std::uint64_t, kAspectEdges.size() + 1> boxesByAspect{};
  /// By row from the top; those inside the image.
  std::array<std::array<std::uint64_t, kCells>, kCells> boxesByCentre{};
};

}  // namespace rl
