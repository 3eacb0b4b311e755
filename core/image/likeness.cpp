#include "core/image/likeness.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/image/plane.h"

namespace rl {
namespace {

/// The mean of each 2 × 2 block of a plane. Blocks overlap, so that a small thing lies wholly in one of them.
class Patches {
 public:
  explicit Patches(const ChannelPlane& plane) : width_(plane.width - 1), height_(plane.height - 1) {
    for (std::size_t y = 0; y < height_; ++y) {
      for (std::size_t x = 0; x < width_; ++x) {
        const std::uint8_t* at = &plane.levels[y * plane.width + x];
        levels_.push_back(static_cast<float>(at[0] + at[1] + at[plane.width] + at[plane.width + 1]) / 4);
      }
    }
  }

  bool isGrey() const {
    return std::ranges::all_of(levels_, [](float level) { return std::abs(level - 128) <= 2; });
  }

  /// Brightens the darker of the two, since that can be done in spite of burnt-out highlights.
  static void equalizeExposure(Patches& a, Patches& b) {
    constexpr double kMostGain = 1.5;
    const bool firstIsDarker = a.exposure().first < b.exposure().first;
    Patches& darker = firstIsDarker ? a : b;
    const auto [mean, spread] = darker.exposure();
    const auto [wantedMean, wantedSpread] = (firstIsDarker ? b : a).exposure();
    const double gain = std::clamp((wantedSpread + 1) / (spread + 1), 1 / kMostGain, kMostGain);
    for (float& level : darker.levels_) level = static_cast<float>(std::min((level - mean) * gain + wantedMean, 255.0));
  }

  /// A patch may differ by `least` levels, and by more where all of them do, as after strong compression. Given
  /// `roughness`, it may also differ more where that is high.
  bool matches(const Patches& other, double least, const Patches* roughness = nullptr) const {
    constexpr double kShareOfRoughness = 0.8;
    constexpr double kTimesUsual = 3;
    constexpr double kMostForNoise = 12;
    constexpr double kShareOfEdge = 0.15;  // resizing moves an edge by up to a pixel
    double sum = 0;
    for (std::size_t i = 0; i < levels_.size(); ++i) sum += std::abs(levels_[i] - other.levels_[i]);
    const double allowed = least + std::min(kTimesUsual * sum / static_cast<double>(levels_.size()), kMostForNoise);
    for (std::size_t i = 0; i < levels_.size(); ++i) {
      const double excess = std::abs(levels_[i] - other.levels_[i]) - allowed -
                            (roughness ? kShareOfRoughness * roughness->levels_[i] : 0);
      if (excess > 0 && excess > kShareOfEdge * std::min(rangeAround(i), other.rangeAround(i))) return false;
    }
    return true;
  }

 private:
  /// The mean and the standard deviation.
  std::pair<double, double> exposure() const {
    const auto count = static_cast<double>(levels_.size());
    const double mean = std::accumulate(levels_.begin(), levels_.end(), 0.0) / count;
    const double squares = std::inner_product(levels_.begin(), levels_.end(), levels_.begin(), 0.0) / count;
    return {mean, std::sqrt(std::max(squares - mean * mean, 0.0))};
  }

  float rangeAround(std::size_t patch) const {
    const std::size_t column = patch % width_;
    const std::size_t row = patch / width_;
    float least = levels_[patch];
    float most = least;
    for (std::size_t y = row == 0 ? 0 : row - 1; y < std::min(row + 2, height_); ++y) {
      for (std::size_t x = column == 0 ? 0 : column - 1; x < std::min(column + 2, width_); ++x) {
        least = std::min(least, levels_[y * width_ + x]);
        most = std::max(most, levels_[y * width_ + x]);
      }
    }
    return most - least;
  }

  std::size_t width_;
  std::size_t height_;
  std::vector<float> levels_;
};

}  // namespace

Sketch::Sketch(const DecodedImage& image) : fullSize(image.fullSize), decodedSize(image.pixels.size()) {
  const ChannelPlane plane = planeOf(image, Channel::Luma, {kSide, kSide});
  const int mean = (std::accumulate(plane.levels.begin(), plane.levels.end(), 0) + kSide * kSide / 2) / (kSide * kSide);
  for (std::size_t i = 0; i < kCells; ++i)
    levels[i] = static_cast<std::uint8_t>(std::clamp(plane.levels[i] - mean + 128, 0, 255));
}

int Sketch::coarseness() const {
  constexpr int kStrongEdge = 96;
  return kStrongEdge * kSide / std::max(kSide, std::min(decodedSize.width(), decodedSize.height()));
}

std::optional<std::uint32_t> distanceIfAlike(const Sketch& a, const Sketch& b) {
  constexpr std::uint32_t kMostOnAverage = 20;
  constexpr std::uint32_t kTimesUsual = 8;
  constexpr std::uint32_t kRounding = 3;
  std::uint8_t peak = 0;
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < Sketch::kCells; ++i) {
    const auto difference =
        static_cast<std::uint8_t>(std::max(a.levels[i], b.levels[i]) - std::min(a.levels[i], b.levels[i]));
    peak = std::max(peak, difference);
    sum += difference;
  }
  const bool resized = a.fullSize != b.fullSize || a.decodedSize != b.decodedSize;
  const auto slack = static_cast<std::uint32_t>(resized ? std::max(a.coarseness(), b.coarseness()) : 0);
  if (sum > kMostOnAverage * Sketch::kCells || peak > kRounding + slack + kTimesUsual * sum / Sketch::kCells)
    return std::nullopt;
  std::uint32_t squares = 0;
  for (std::size_t i = 0; i < Sketch::kCells; ++i) {
    const int difference = a.levels[i] - b.levels[i];
    squares += static_cast<std::uint32_t>(difference * difference);
  }
  return squares;
}

bool showSamePicture(const DecodedImage& a, const DecodedImage& b) {
  constexpr int kMostCells = 512;
  constexpr int kSmallSide = 96;
  constexpr double kLumaLevels = 7;
  constexpr double kColourLevels = 12;
  // A patch is as large as a JPEG block of the smaller picture, over which the errors of compression average out.
  const QSize smaller = a.pixels.size().boundedTo(b.pixels.size());
  const int cell = std::min(smaller.width(), smaller.height()) < kSmallSide ? 2 : 4;
  const QSize cells = (smaller / cell).boundedTo({kMostCells, kMostCells}).expandedTo({4, 4});
  Patches luma(planeOf(a, Channel::Luma, cells));
  Patches otherLuma(planeOf(b, Channel::Luma, cells));
  Patches::equalizeExposure(luma, otherLuma);
  // Many resizers skip pixels, so that a thin line comes out stronger or not at all.
  std::optional<Patches> roughness;
  if (a.fullSize != b.fullSize)
    roughness.emplace(planeOf(a.fullSize.width() < b.fullSize.width() ? a : b, Channel::Roughness, cells));
  if (!luma.matches(otherLuma, kLumaLevels, roughness ? &*roughness : nullptr)) return false;

  // Colour is stored at half the size. A grey copy has none to compare.
  const auto coloursOf = [size = (smaller / 8).boundedTo(cells).expandedTo({2, 2})](const DecodedImage& image) {
    return std::array{Patches(planeOf(image, Channel::Blueness, size)),
                      Patches(planeOf(image, Channel::Redness, size))};
  };
  const auto ours = coloursOf(a);
  const auto theirs = coloursOf(b);
  if (std::ranges::all_of(ours, &Patches::isGrey) != std::ranges::all_of(theirs, &Patches::isGrey)) return true;
  return ours[0].matches(theirs[0], kColourLevels) && ours[1].matches(theirs[1], kColourLevels);
}

}  // namespace rl
