#include "core/dataset/catalog/distributions.h"

#include <algorithm>
#include <bit>

namespace rl {
namespace {

/// A float's sign, exponent and first four binary digits place it in a range that holds at most one edge.
constexpr int kFinerBits = 19;

template <const auto& Edges>
std::size_t binOf(float value) {
  static constexpr auto kLeastBins = [] {
    std::array<std::uint8_t, 1 << (32 - kFinerBits)> bins{};
    const std::uint32_t infinity = std::bit_cast<std::uint32_t>(std::numeric_limits<float>::infinity()) >> kFinerBits;
    for (std::uint32_t top = 0, bin = 0; top <= infinity; ++top) {
      while (bin < Edges.size() && Edges[bin] <= std::bit_cast<float>(top << kFinerBits)) ++bin;
      bins[top] = static_cast<std::uint8_t>(bin);
    }
    return bins;
  }();
  static_assert(std::ranges::adjacent_find(kLeastBins, [](int bin, int next) { return next > bin + 1; }) ==
                kLeastBins.end());
  const std::size_t bin =
      std::min<std::size_t>(kLeastBins[std::bit_cast<std::uint32_t>(value) >> kFinerBits], Edges.size() - 1);
  return bin + (value >= Edges[bin] ? 1 : 0);
}

template <typename Counts>
void addCounts(Counts& counts, const Counts& more) {
  std::ranges::transform(counts, more, counts.begin(), std::plus());
}

}  // namespace

void Distributions::add(const Box& box, float imageAspect) {
  if (const float area = box.area(); !std::isnan(area)) ++boxesByArea[binOf<kAreaEdges>(area)];
  if (const float aspect = box.aspect(imageAspect); !std::isnan(aspect)) ++boxesByAspect[binOf<kAspectEdges>(aspect)];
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
