#include "core/formats/common/coco_mask.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/image/codec.h"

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

/// A polygon's first letter is the number of decimals that its coordinates need, and whole numbers follow. The few that
/// need more are written out.
constexpr int kMostDecimals = 4;
constexpr char kWrittenOut = 'w';

std::vector<double> unpackPolygon(std::string_view packed) {
  std::vector<double> coordinates;
  if (packed.front() == kWrittenOut) {
    for (const std::string_view each : split(packed.substr(1), ','))
      coordinates.push_back(parseDouble(each).value_or(0));
    return coordinates;
  }
  const double scale = std::pow(10, packed.front() - '0');
  for (const std::int64_t each : unpackCounts(packed.substr(1)).value_or(Counts()))
    coordinates.push_back(static_cast<double>(each) / scale);
  return coordinates;
}

/// The places at which runs end.
Result<Counts> boundsOfRuns(std::string_view packed, QSize size) {
  RL_ASSIGN(Counts bounds, unpackCounts(packed));
  const std::int64_t pixels = std::int64_t{size.width()} * size.height();
  std::int64_t total = 0;
  for (std::int64_t& bound : bounds) {
    if (bound < 0 || total > pixels) return fail("its \"counts\" are not the run lengths of this image");
    bound = total += bound;
  }
  if (total != pixels) return fail("its runs cover {} pixels, but the image has {}", total, pixels);
  return bounds;
}

Result<QImage> blankMask(QSize size) {
  RL_TRY(checkImageSize(size.width(), size.height()));
  QImage mask(size, QImage::Format_Grayscale8);
  if (mask.isNull()) return fail("out of memory");
  mask.fill(0);
  return mask;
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

void CocoMask::addPolygon(std::span<const double> coordinates) {
  if (coordinates.empty()) return;
  int decimals = 0;
  const auto wholeOf = [&](double each) { return std::round(each * std::pow(10, decimals)); };
  const auto isKept = [&](double each) {
    return std::abs(each) <= kFarthestPixel && wholeOf(each) / std::pow(10, decimals) == each;
  };
  while (decimals <= kMostDecimals && !std::ranges::all_of(coordinates, isKept)) ++decimals;
  if (decimals > kMostDecimals) {
    packed_ += fmt::format("{}{}", kWrittenOut, fmt::join(coordinates, ","));
  } else {
    Counts wholes;
    for (const double each : coordinates) wholes.push_back(static_cast<std::int64_t>(wholeOf(each)));
    packed_ += static_cast<char>('0' + decimals);
    packCounts(wholes, packed_);
  }
  packed_ += ' ';
  packed_.shrink_to_fit();
}

void CocoMask::setRuns(std::span<const double> runs, QSize size) {
  Counts counts;
  for (const double run : runs) counts.push_back(static_cast<std::int64_t>(std::clamp(run, -1.0, 1e10)));
  std::string text;
  packCounts(counts, text);
  setRuns(std::move(text), size);
  form_ = Form::RunList;
}

void CocoMask::setRuns(std::string text, QSize size) {
  packed_ = std::move(text);
  runSize_ = size;
  form_ = Form::RunText;
}

std::vector<std::vector<double>> CocoMask::polygons() const {
  std::vector<std::vector<double>> all;
  if (form_ != Form::Polygons) return all;
  for (const std::string_view packed : split(packed_, ' ')) {
    if (!packed.empty()) all.push_back(unpackPolygon(packed));
  }
  return all;
}

std::optional<ExactBox> CocoMask::bounds() const {
  std::optional<ExactBox> box;
  for (const std::vector<double>& polygon : polygons()) box = boundsOf(polygon, box);
  const Counts ends = runSize_.isEmpty() ? Counts() : boundsOfRuns(packed_, runSize_).value_or(Counts());
  for (std::size_t i = 1; i < ends.size(); i += 2) {
    if (ends[i] == ends[i - 1]) continue;
    const std::int64_t height = runSize_.height();
    const auto first = std::div(ends[i - 1], height);
    const auto last = std::div(ends[i] - 1, height);
    const bool wraps = first.quot != last.quot;
    const Corners<std::int64_t> whole{first.quot, wraps ? 0 : first.rem, last.quot + 1, wraps ? height : last.rem + 1};
    const ExactBox run = whole.as<double>();
    box = boundsOf(std::array{run.xmin, run.ymin, run.xmax, run.ymax}, box);
  }
  return box;
}

Result<CocoMask> CocoMask::placed(QSizeF unit, const QTransform& move, QSize size) const {
  CocoMask result;
  if (form_ != Form::Polygons) {
    const QSize own = runSize_.isEmpty() ? unit.boundedTo({1e9, 1e9}).toSize() : runSize_;
    if (own == size && move.isIdentity()) {
      RL_TRY(boundsOfRuns(packed_, size));
      result = *this;
    } else {
      RL_ASSIGN(const QImage moved,
                draw(own).and_then([&](const QImage& mask) { return movedMask(mask, move, size); }));
      result.packed_ = compressedRunsOf(moved);
    }
    result.runSize_ = size;
    result.form_ = form_;
    return result;
  }
  if (unit == QSizeF(size) && move.isIdentity()) return *this;
  // Rounding takes away the noise of the arithmetic, so that turning twice gives the first numbers again.
  const auto tidy = [](double value) { return std::round(std::clamp(value, -1e9, 1e9) * 1e4) / 1e4 + 0.0; };
  for (std::vector<double>& polygon : polygons()) {
    for (std::size_t i = 0; i + 1 < polygon.size(); i += 2) {
      const QPointF point = move.map(QPointF(polygon[i] / unit.width(), polygon[i + 1] / unit.height()));
      if (!std::isfinite(point.x() + point.y())) return fail("a polygon's coordinates are not finite");
      polygon[i] = tidy(point.x() * size.width());
      polygon[i + 1] = tidy(point.y() * size.height());
    }
    result.addPolygon(polygon);
  }
  return result;
}

Result<QImage> CocoMask::draw(QSize size) const {
  RL_ASSIGN(QImage mask, blankMask(size));
  if (form_ != Form::Polygons) {
    RL_ASSIGN(const Counts bounds, boundsOfRuns(packed_, size));
    fillBetween(bounds, mask);
  }
  for (const std::vector<double>& polygon : polygons()) {
    if (polygon.size() % 2 != 0) return fail("a polygon has an odd number of coordinates");
    Counts points;
    for (const double each : polygon) {
      if (std::abs(each) > kFarthestPixel)
        return fail({ErrorCode::PastLimit}, "a polygon reaches past the limit of 100,000 pixels");
      points.push_back(roundAsCoco(each * kFineness));
    }
    const auto corner = [&](std::size_t at) { return std::span(points).subspan(at % points.size()).first<2>(); };
    Counts crossings;
    for (std::size_t at = 0; at < points.size(); at += 2) addCrossings(corner(at), corner(at + 2), size, crossings);
    std::ranges::sort(crossings);
    fillBetween(crossings, mask);
  }
  return mask;
}

std::string CocoMask::json() const {
  if (form_ == Form::Polygons) {
    std::vector<std::string> lists;
    for (const std::vector<double>& polygon : polygons()) lists.push_back(fmt::format("[{}]", fmt::join(polygon, ",")));
    return '[' + join(lists, ",") + ']';
  }
  const Counts counts = unpackCounts(packed_).value_or(Counts());
  std::string text;
  for (const char letter : packed_) text.append(letter == '\\' ? 2 : 1, letter);  // the only one that JSON escapes
  return fmt::format(R"({{"size":[{},{}],"counts":{}}})", runSize_.height(), runSize_.width(),
                     form_ == Form::RunList ? fmt::format("[{}]", fmt::join(counts, ",")) : '"' + text + '"');
}

double countPixels(const QImage& mask) {
  double count = 0;
  for (int y = 0; y < mask.height(); ++y)
    count +=
        static_cast<double>(mask.width() - std::count(mask.constScanLine(y), mask.constScanLine(y) + mask.width(), 0));
  return count;
}

Result<QImage> movedMask(const QImage& mask, const QTransform& move, QSize size) {
  if (mask.size() == size && move.isIdentity()) return mask;
  RL_ASSIGN(QImage moved, blankMask(size));
  const QTransform back = QTransform::fromScale(1.0 / size.width(), 1.0 / size.height()) * move.inverted() *
                          QTransform::fromScale(mask.width(), mask.height());
  for (int y = 0; y < size.height(); ++y) {
    uchar* const row = moved.scanLine(y);
    for (int x = 0; x < size.width(); ++x) {
      const QPointF from = back.map(QPointF(x + 0.5, y + 0.5)) + QPointF(1e-6, 1e-6);  // borders go one way
      if (from.x() >= 0 && from.y() >= 0 && from.x() < mask.width() && from.y() < mask.height())
        row[x] = mask.constScanLine(static_cast<int>(from.y()))[static_cast<int>(from.x())];
    }
  }
  return moved;
}

ExactBox boundsOf(std::span<const double> coordinates, std::optional<ExactBox> box) {
  for (std::size_t i = 0; i + 1 < coordinates.size(); i += 2) {
    const double x = coordinates[i];
    const double y = coordinates[i + 1];
    box = box ? ExactBox{std::min(box->xmin, x), std::min(box->ymin, y), std::max(box->xmax, x), std::max(box->ymax, y)}
              : ExactBox{x, y, x, y};
  }
  return box.value_or(ExactBox());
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
