#include "core/dataset/catalog/distributions.h"

#include <algorithm>
#include <bit>

namespace rl {
namespace {

std::size_t areaBin(float area) {
  constexpr int kExponentBias = 127;
  constexpr int kLast = Distributions::kAreaBins - 1;
  const int exponent = static_cast<int>(std::bit_cast<std::uint32_t>(area) >> 23) - kExponentBias;
  return static_cast<std::size_t>(std::clamp(exponent + kLast + 1, 0, kLast));
}

/// A float's sign, exponent and first digit place it within half an octave, which holds at most one edge.
constexpr int kFinerBits = 22;
constexpr auto kLeastAspectBins = [] {
  std::array<std::uint8_t, 1 << (32 - kFinerBits)> bins{};
  for (std::uint32_t top = 0; top <= std::bit_cast<std::uint32_t>(std::numeric_limits<float>::infinity()) >> kFinerBits;
       ++top) {
    const auto& edges = Distributions::kAspectEdges;
    bins[top] = static_cast<std::uint8_t>(std::ranges::upper_bound(edges, std::bit_cast<float>(top << kFinerBits)) -
                                          edges.begin());
  }
  return bins;
}();
static_assert(std::ranges::adjacent_find(kLeastAspectBins, [](int bin, int next) { return next > bin + 1; }) ==
              kLeastAspectBins.end());

std::size_t aspectBin(float aspect) {
  const auto& edges = Distributions::kAspectEdges;
  const std::size_t bin =
      std::min<std::size_t>(kLeastAspectBins[std::bit_cast<std::uint32_t>(aspect) >> kFinerBits], edges.size() - 1);
  return bin + (aspect >= edges[bin] ? 1 : 0);
}

template <typename Counts>
void addCounts(Counts& counts, const Counts& more) {
  std::ranges::transform(counts, more, counts.begin(), std::plus());
}

}  // namespace

double Distributions::areaFrom(std::size_t bin) {
  return bin == 0 ? 0 : std::ldexp(1, static_cast<int>(bin) - static_cast<int>(kAreaBins));
}

void Distributions::add(const Box& box, float imageAspect) {
  if (const float area = box.area(); !std::isnan(area)) ++boxesByArea[areaBin(area)];
  if (const float aspect = box.aspect(imageAspect); !std::isnan(aspect)) ++boxesByAspect[aspectBin(aspect)];
  const float x = box.centreX() * kCells;
  const float y = box.centreY() * kCells;
  if (x >= 0 && x < kCells && y >= 0 && y < kCells) ++boxesByCentre[static_cast<unsigned>(y)][static_cast<unsigned>(x)];
}

void Distributions::add(const Distributions& other) {
  addCounts(boxesByArea, other.boxesByArea);
  addCounts(boxesByAspect, other.boxesByAspect);
  for (std::size_t row = 0; row < kCells; ++row) addCounts(boxesByCentre[row], other.boxesByCentre[row]);
}

}  // namespace rl
