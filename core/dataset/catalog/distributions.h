#pragma once

#include <array>
#include <cstdint>

#include "core/image/box.h"

namespace rl {

/// How boxes are spread. The bins are bounded exactly as the filter's box.area, box.aspect, box.x and box.y compare, so
/// that a bin's count is that of its filter.
struct Distributions {
  /// Where each bin but the first starts. They are round numbers, and the first and last bins are open-ended.
  static constexpr std::array kAreaEdges{1e-5F, 1.5e-5F, 2e-5F, 3e-5F,   5e-5F, 7e-5F, 1e-4F, 1.5e-4F, 2e-4F, 3e-4F,
                                         5e-4F, 7e-4F,   1e-3F, 1.5e-3F, 2e-3F, 3e-3F, 5e-3F, 7e-3F,   0.01F, 0.015F,
                                         0.02F, 0.03F,   0.05F, 0.07F,   0.1F,  0.15F, 0.2F,  0.3F,    0.5F,  0.7F};
  static constexpr std::array kAspectEdges{0.1F, 0.2F, 0.3F, 0.4F, 0.5F, 0.6F, 0.7F, 0.8F, 0.9F, 1.0F,
                                           1.1F, 1.2F, 1.4F, 1.7F, 2.0F, 2.5F, 3.0F, 4.0F, 5.0F, 10.0F};
  static constexpr std::size_t kCells = 16;

  void add(const Box& box, float imageAspect);
  void add(const Distributions& other);

  std::array<std::uint64_t, kAreaEdges.size() + 1> boxesByArea{};
  std::array<std::uint64_t, kAspectEdges.size() + 1> boxesByAspect{};
  /// By row from the top; those inside the image.
  std::array<std::array<std::uint64_t, kCells>, kCells> boxesByCentre{};
};

}  // namespace rl
