#pragma once

#include <array>
#include <cstdint>

#include "core/image/codec.h"

/// Telling copies from different pictures that look alike. Resizing and recompression leave small differences all over
/// a picture, while a thing that has moved leaves a large one in one place.
namespace rl {

/// A picture's luma in 32 × 32 cells, moved so that its mean is 128.
struct Sketch {
  static constexpr int kSide = 32;
  static constexpr std::size_t kCells = std::size_t{kSide} * kSide;

  /// The image must have pixels.
  explicit Sketch(const DecodedImage& image);

  /// By how many levels a cell may be off because its borders cut through pixels.
  int coarseness() const;

  std::array<std::uint8_t, kCells> levels{};
  QSize fullSize;
  QSize decodedSize;
};

/// How far apart two sketches are; nothing if they cannot be of one picture.
std::optional<std::uint32_t> distanceIfAlike(const Sketch& a, const Sketch& b);

/// Pictures are compared at no less than this size, if they have it.
inline constexpr int kComparedSide = 1024;

/// Whether no small patch of one differs from the other by more than resizing, recompression or exposure explains.
bool showSamePicture(const DecodedImage& a, const DecodedImage& b);

}  // namespace rl
