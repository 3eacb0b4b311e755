#include "core/convert/coco_mask.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/text.h"
#include "core/image/image_info.h"

namespace rl {
namespace {

using Counts = std::vector<std::int64_t>;

// Outlines are traced on a grid five times as fine as the pixels.
constexpr int kFineness = 5;
constexpr double kFarthestPixel = 100'000;

/// Each number from the fourth on is stored as its difference from the one two before it, in groups of five bits, the
/// lowest first. A sixth bit says that more follow, and 48 is added to make a letter of it.
void packCounts(const Counts& counts, std::string& text) {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    std::int64_t rest = counts[i] - (i > 2 ? counts[i - 2] : 0);
    for (bool more = true; more;) {
      const std::int64_t group = rest & 31;
      rest >>= 5;
      more = rest != (group >= 16 ? -1 : 0);
      text += static_cast<char>('0' + group + (more ? 32 : 0));
    }
  }
}

Result<Counts> unpackCounts(std::string_view text) {
  constexpr int kMostBits = 35;
  Counts counts;
  std::int64_t value = 0;
  int bits = 0;
  for (const char letter : text) {
    if (letter < '0' || letter >= '0' + 64 || bits >= kMostBits) return fail("its \"counts\" are not run lengths");
    const std::int64_t code = letter - '0';
    value |= (code & 31) << bits;
    bits += 5;
    if (code >= 32) continue;
    if (code >= 16) value -= std::int64_t{1} << bits;
    counts.push_back(value + (counts.size() > 2 ? counts[counts.size() - 2] : 0));
    value = 0;
    bits = 0;
  }
  return counts;
}

/// pycocotools rounds by adding a half and cutting towards zero, which differs from std::round below zero.
std::int64_t roundAsCoco(double value) {
  return static_cast<std::int64_t>(std::trunc(value + 0.5));
}

/// Adds the places, counted down the columns, at which an edge crosses the middle of a column of pixels.
void addCrossings(std::span<const std::int64_t, 2> from, std::span<const std::int64_t, 2> to, QSize size,
                  Counts& crossings) {
  const std::size_t along = std::abs(to[0] - from[0]) >= std::abs(to[1] - from[1]) ? 0 : 1;
  const std::size_t across = 1 - along;
  if (from[along] > to[along]) std::swap(from, to);
  const std::int64_t steps = to[along] - from[along];
  if (steps == 0) return;
  const double slope = static_cast<double>(to[across] - from[across]) / static_cast<double>(steps);
  std::array<std::int64_t, 2> last{};
  for (std::int64_t step = 0; step <= steps; ++step) {
    std::array<std::int64_t, 2> point{};
    point[along] = from[along] + step;
    point[across] = roundAsCoco(static_cast<double>(from[across]) + slope * static_cast<double>(step));
    const std::int64_t left = std::min(point[0], last[0]);
    if (step > 0 && point[0] != last[0] && left % kFineness == kFineness / 2 && left / kFineness < size.width()) {
      const double y = (static_cast<double>(std::min(point[1], last[1])) + 0.5) / kFineness - 0.5;
      const double row = std::ceil(std::clamp<double>(y, 0, size.height()));
      crossings.push_back(left / kFineness * size.height() + static_cast<std::int64_t>(row));
    }
    last = point;
  }
}

/// Sets the pixels from each even bound up to the next.
void fillBetween(const Counts& bounds, QImage& mask) {
  const std::int64_t height = mask.height();
  const std::int64_t stride = mask.bytesPerLine();
  uchar* const pixels = mask.bits();
  for (std::size_t i = 0; i < bounds.size(); i += 2) {
    const std::int64_t end = i + 1 < bounds.size() ? bounds[i + 1] : height * mask.width();
    for (std::int64_t at = bounds[i]; at < end;) {
      const std::int64_t column = at / height;
      for (std::int64_t row = at % height; row < height && at < end; ++row, ++at) pixels[row * stride + column] = 1;
    }
  }
}

}  // namespace

Result<> CocoMask::addPolygon(std::span<const double> coordinates) {
  if (coordinates.size() % 2 != 0) return fail("a polygon has an odd number of coordinates");
  Counts fine;
  for (const double each : coordinates) {
    if (std::abs(each) > kFarthestPixel) return fail("a polygon reaches past the limit of 100,000 pixels");
    fine.push_back(roundAsCoco(each * kFineness));
  }
  packCounts(fine, packed_);
  packed_ += ' ';
  packed_.shrink_to_fit();
  return {};
}

void CocoMask::setRuns(std::span<const double> runs) {
  Counts counts;
  for (const double run : runs) counts.push_back(static_cast<std::int64_t>(std::clamp(run, -1.0, 1e10)));
  std::string text;
  packCounts(counts, text);
  setRuns(std::move(text));
}

void CocoMask::setRuns(std::string text) {
  packed_ = std::move(text);
  isRuns_ = true;
}

Result<QImage> CocoMask::draw(QSize size) const {
  RL_TRY(checkImageSize(size.width(), size.height()));
  QImage mask(size, QImage::Format_Grayscale8);
  if (mask.isNull()) return fail("out of memory");
  mask.fill(0);
  if (isRuns_) {
    RL_ASSIGN(Counts bounds, unpackCounts(packed_));
    const std::int64_t pixels = std::int64_t{size.width()} * size.height();
    std::int64_t total = 0;
    for (std::int64_t& bound : bounds) {
      if (bound < 0 || total > pixels) return fail("its \"counts\" are not the run lengths of this image");
      bound = total += bound;
    }
    if (total != pixels) return fail("its runs cover {} pixels, but the image has {}", total, pixels);
    fillBetween(bounds, mask);
    return mask;
  }
  for (const std::string_view polygon : split(packed_, ' ')) {
    RL_ASSIGN(const Counts points, unpackCounts(polygon));
    const auto corner = [&](std::size_t at) { return std::span(points).subspan(at % points.size()).first<2>(); };
    Counts crossings;
    for (std::size_t at = 0; at < points.size(); at += 2) addCrossings(corner(at), corner(at + 2), size, crossings);
    std::ranges::sort(crossings);
    fillBetween(crossings, mask);
  }
  return mask;
}

std::string compressedRunsOf(const QImage& mask) {
  Counts runs{0};
  const uchar* const pixels = mask.constBits();
  const qsizetype stride = mask.bytesPerLine();
  const QSize size = mask.size();
  for (int x = 0; x < size.width(); ++x) {
    for (int y = 0; y < size.height(); ++y) {
      if ((pixels[y * stride + x] != 0) != (runs.size() % 2 == 0)) runs.push_back(0);
      ++runs.back();
    }
  }
  std::string text;
  packCounts(runs, text);
  return text;
}

}  // namespace rl
