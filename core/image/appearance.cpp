#include "core/image/appearance.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

#include "core/image/codec.h"

namespace rl {
namespace {

constexpr std::size_t kFrequencies = 12;
using Spectrum = std::array<float, kFrequencies>;

struct LumaPlane {
  std::size_t width = 0;
  std::size_t height = 0;
  std::vector<std::uint8_t> levels;
};

// Qt converts and scales large images on the thread pool that it also paints with. The audit runs at a low priority,
// and the window would wait whenever it held that pool's lock. So it converts in bands, and has its own scaling.
constexpr int kBandPixels = 1 << 16;

LumaPlane lumaOf(const QImage& image) {
  LumaPlane plane{static_cast<std::size_t>(image.width()), static_cast<std::size_t>(image.height())};
  plane.levels.resize(plane.width * plane.height);
  std::uint8_t* level = plane.levels.data();
  const int rows = image.format() == QImage::Format_RGB32 ? image.height() : std::max(1, kBandPixels / image.width());
  for (int top = 0; top < image.height(); top += rows) {
    const QImage band = forDisplay(
        rows >= image.height() ? image : image.copy(0, top, image.width(), std::min(rows, image.height() - top)), 0);
    for (int y = 0; y < band.height(); ++y) {
      for (const QRgb pixel : std::span(reinterpret_cast<const QRgb*>(band.constScanLine(y)), plane.width))
        *level++ = static_cast<std::uint8_t>((qRed(pixel) * 77 + qGreen(pixel) * 150 + qBlue(pixel) * 29) >> 8);
    }
  }
  return plane;
}

/// Calls `visit(place, share)` for each of `from` pixels in a line that lies under pixel `at` of `to`.
template <typename Visit>
void forEachCovered(std::size_t at, std::size_t from, std::size_t to, Visit visit) {
  const std::size_t start = at * from;
  const std::size_t end = start + from;
  for (std::size_t place = start / to; place * to < end; ++place) {
    const std::size_t covered = std::min(end, (place + 1) * to) - std::max(start, place * to);
    visit(place, static_cast<float>(covered) / static_cast<float>(from));
  }
}

/// Each pixel of the result is the mean of the area that it covers.
LumaPlane shrunk(LumaPlane plane, QSize size) {
  LumaPlane small{static_cast<std::size_t>(size.width()), static_cast<std::size_t>(size.height())};
  if (small.width >= plane.width && small.height >= plane.height) return plane;
  std::vector<std::vector<std::pair<std::size_t, float>>> columns(small.width);
  for (std::size_t x = 0; x < small.width; ++x)
    forEachCovered(x, plane.width, small.width,
                   [&](std::size_t place, float share) { columns[x].emplace_back(place, share); });
  small.levels.reserve(small.width * small.height);
  std::vector<float> row;
  for (std::size_t y = 0; y < small.height; ++y) {
    row.assign(plane.width, 0);
    forEachCovered(y, plane.height, small.height, [&](std::size_t place, float share) {
      for (std::size_t x = 0; x < plane.width; ++x)
        row[x] += share * static_cast<float>(plane.levels[place * plane.width + x]);
    });
    for (const auto& column : columns) {
      float mean = 0.5F;  // so that cutting off the fraction rounds
      for (const auto& [place, share] : column) mean += share * row[place];
      small.levels.push_back(static_cast<std::uint8_t>(mean));
    }
  }
  return small;
}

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

Look lookOf(const LumaPlane& plane, float mean) {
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

std::uint8_t strongestEdges(const LumaPlane& plane) {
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

Appearance measureAppearance(const QImage& image) {
  if (image.isNull()) return {};
  const LumaPlane plane = shrunk(
      lumaOf(image), image.size().scaled(kAppearanceSide, kAppearanceSide, Qt::KeepAspectRatio).expandedTo({1, 1}));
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
