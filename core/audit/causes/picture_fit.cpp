#include "core/audit/causes/picture_fit.h"

#include <array>

#include "core/image/codec.h"

namespace rl {

PictureFit::PictureFit(const QImage& picture)
    : pixels_(forDisplay(picture, kSide).convertToFormat(QImage::Format_RGB32)) {}

/// The chi-square distance between the colours in the box and those in a frame around it.
double PictureFit::contrastOf(const ExactBox& box) const {
  constexpr int kPoints = 12;  // across the box
  constexpr int kFrame = 3;
  constexpr int kLevels = 6;
  std::array<std::array<float, std::size_t{kLevels} * kLevels * kLevels>, 2> counts{};
  std::array<float, 2> totals{};
  for (int row = -kFrame; row < kPoints + kFrame; ++row) {
    for (int column = -kFrame; column < kPoints + kFrame; ++column) {
      const double x = box.xmin + box.width() * (column + 0.5) / kPoints;
      const double y = box.ymin + box.height() * (row + 0.5) / kPoints;
      if (!(x >= 0 && y >= 0 && x < 1 && y < 1)) continue;
      const QRgb colour = pixels_.pixel(static_cast<int>(x * pixels_.width()), static_cast<int>(y * pixels_.height()));
      const auto levelOf = [](int value) { return static_cast<std::size_t>(value * kLevels / 256); };
      const std::size_t side = std::min(row, column) >= 0 && std::max(row, column) < kPoints ? 0 : 1;
      ++counts[side][(levelOf(qRed(colour)) * kLevels + levelOf(qGreen(colour))) * kLevels + levelOf(qBlue(colour))];
      ++totals[side];
    }
  }
  double distance = 0;
  for (std::size_t bin = 0; bin < counts[0].size() && totals[0] * totals[1] > 0; ++bin) {
    const float inside = counts[0][bin] / totals[0];
    const float outside = counts[1][bin] / totals[1];
    if (inside + outside > 0) distance += (inside - outside) * (inside - outside) / (inside + outside);
  }
  return distance;
}

double PictureFit::operator()(const ExactBox& box) const {
  constexpr double kShift = 0.3;  // of the box's side
  const double own = contrastOf(box);
  double beaten = 0;
  for (const auto& [right, down] : {std::pair(-1, -1), {0, -1}, {1, -1}, {-1, 0}, {1, 0}, {-1, 1}, {0, 1}, {1, 1}}) {
    const double x = right * kShift * box.width();
    const double y = down * kShift * box.height();
    const double other = contrastOf({box.xmin + x, box.ymin + y, box.xmax + x, box.ymax + y});
    beaten += own > other ? 1 : own == other ? 0.5 : 0;
  }
  return beaten / 8;
}

}  // namespace rl
