#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/image/codec.h"

namespace rl {

/// A perceptual hash: the signs of an image's 128 lowest spatial frequencies. Resizing and recompression change few.
using Look = std::array<std::uint64_t, 2>;
inline constexpr int kLookBits = 128;

inline int distanceBetween(const Look& a, const Look& b) {
  return std::popcount(a[0] ^ b[0]) + std::popcount(a[1] ^ b[1]);
}

/// Levels are of luma, from 0 to 255.
struct Appearance {
  Look look{};
  std::uint8_t brightness = 0;  ///< the mean
  std::uint8_t shadows = 0;     ///< the 1st percentile
  std::uint8_t highlights = 0;  ///< the 99th
  std::uint8_t sharpness = 0;   ///< the strongest edges, in percent of the contrast

  /// Too even for its look or sharpness to mean anything.
  bool isFlat() const { return highlights - shadows < 8; }
  bool operator==(const Appearance&) const = default;
};

/// Images are measured at no more than this size, so they need not be decoded any larger.
inline constexpr int kAppearanceSide = 256;

/// The image must have pixels.
Appearance measureAppearance(const DecodedImage& image);

}  // namespace rl
