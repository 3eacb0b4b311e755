#include "core/image/appearance.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/image/plane.h"

namespace rl {
namespace {

constexpr std::size_t kFrequencies = 12;
using Spectrum = std::array<float, kFrequencies>;

std::uint8_t percentileOf(const std::array<std::uint32_t, 256>& counts, std::size_t total, double share) {
  std::size_t level = 0;
  for (double below = counts[0]; level < 255 && below < static_cast<double>(total) * share;) below += counts[++level];
  return static_cast<std::uint8_t>(level);
}

/// The DCT's basis at each of `length` pixels. Spanning the whole side makes the result independent of its length.
std::vector<Spectrum> cosinesAlong(std::size_t length) {
  std::vector<Spectrum> cosines(length);
  for (std::size_t i = 0; i < length; ++i) {
    Spectrum& at = cosines[i];
    at[0] = 1;
    at[1] = std::cos(std::numbers::pi_v<float> * (static_cast<float>(i) + 0.5F) / static_cast<float>(length));
    for (std::size_t k = 2; k < kFrequencies; ++k) at[k] = 2 * at[1] * at[k - 1] - at[k - 2];
  }
  return cosines;
}

Look lookOf(const ChannelPlane& plane, float mean) {
  const std::vector<Spectrum> across = cosinesAlong(plane.width);
  const std::vector<Spectrum> down = cosinesAlong(plane.height);
  std::array<Spectrum, kFrequencies> sums{};
  for (std::size_t y = 0; y < plane.height; ++y) {
    Spectrum row{};
    for (std::size_t x = 0; x < plane.width; ++x) {
      const float level = static_cast<float>(plane.levels[y * plane.width + x]) - mean;
      for (std::size_t u = 0; u < kFrequencies; ++u) row[u] += level * across[x][u];
    }
    for (std::size_t v = 0; v < kFrequencies; ++v) {
      for (std::size_t u = 0; u < kFrequencies; ++u) sums[v][u] += row[u] * down[y][v];
    }
  }
  // The sign of a frequency that is all but absent is noise, so such ones all count as negative.
  const float noise = 0.005F * static_cast<float>(plane.levels.size());
  Look look{};
  std::size_t bit = 0;
  for (std::size_t v = 0; v < kFrequencies; ++v) {
    for (std::size_t u = v == 0 ? 1 : 0; u < kFrequencies && u + v < 18; ++u, ++bit)
      look[bit % 2] |= std::uint64_t{sums[v][u] > noise} << bit / 2;
  }
  return look;
}

std::uint8_t strongestEdges(const ChannelPlane& plane) {
  std::array<std::uint32_t, 256> counts{};
  std::size_t total = 0;
  for (std::size_t y = 1; y + 1 < plane.height; ++y) {
    for (std::size_t x = 1; x + 1 < plane.width; ++x, ++total) {
      const std::uint8_t* at = &plane.levels[y * plane.width + x];
      const int laplacian = 4 * at[0] - at[-1] - at[1] - *(at - plane.width) - at[plane.width];
      ++counts[static_cast<std::size_t>(std::min(std::abs(laplacian), 255))];
    }
  }
  return percentileOf(counts, total, 0.995);
}

}  // namespace

Appearance measureAppearance(const DecodedImage& image) {
  const QSize size = image.pixels.size();
  const ChannelPlane plane =
      planeOf(image, Channel::Luma,
              size.scaled(kAppearanceSide, kAppearanceSide, Qt::KeepAspectRatio).boundedTo(size).expandedTo({1, 1}));
  const std::size_t total = plane.levels.size();
  std::array<std::uint32_t, 256> counts{};
  std::size_t sum = 0;
  for (const std::uint8_t level : plane.levels) {
    ++counts[level];
    sum += level;
  }
  const auto mean = static_cast<std::uint8_t>(sum / total);
  Appearance appearance{lookOf(plane, mean), mean, percentileOf(counts, total, 0.01),
                        percentileOf(counts, total, 0.99)};
  const int contrast = std::max(appearance.highlights - appearance.shadows, 1);
  appearance.sharpness = static_cast<std::uint8_t>(std::min(strongestEdges(plane) * 100 / contrast, 255));
  return appearance;
}

}  // namespace rl
