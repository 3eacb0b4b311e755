#include "core/tensor/features/guess.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

namespace rl {
namespace {

constexpr std::int64_t kProbes = 8192;
constexpr std::int64_t kLeastSide = 4;
constexpr double kClearDip = 0.85;

/// Compares values in the middle of a tensor, where the subject usually is, with those a given distance on.
class LagProbe {
 public:
  explicit LagProbe(const Tensor& values)
      : values_(values), first_(values.size() / 8), step_(std::max<std::int64_t>(1, values.size() / 2 / kProbes)) {
    // A step that shared a factor with the row length would see only a few columns.
    while (step_ > 1 && std::gcd(step_, values.size()) != 1) --step_;
    base_.resize(std::min(values.size() / 2 / step_, 2 * kProbes));
    values_.readNumbers(first_, step_, base_);
    const std::size_t half = base_.size() / 2;
    std::vector<double> unrelated(base_.size());
    for (std::size_t i = 0; i < base_.size(); ++i) unrelated[i] = base_[(i * 7919 + half) % base_.size()];
    spread_ = distanceTo(unrelated);
  }

  double roughness(std::int64_t lag) {
    if (lag < 1 || spread_ <= 0 || first_ + lag + std::ssize(base_) * step_ > values_.size()) return 1;
    const auto [known, fresh] = known_.try_emplace(lag);
    if (fresh) {
      std::vector<double> shifted(base_.size());
      values_.readNumbers(first_ + lag, step_, shifted);
      known->second = distanceTo(shifted) / spread_;
    }
    return known->second;
  }

  /// Well below 1 if `lag` is the length of a row or plane, since missing it by a few `unit`s is then worse.
  double dip(std::int64_t lag, std::int64_t unit) {
    constexpr double kFloor = 1e-3;
    return (roughness(lag) + kFloor) / ((roughness(lag - 3 * unit) + roughness(lag + 3 * unit)) / 2 + kFloor);
  }

  double misfit(std::int64_t lag, std::int64_t unit) { return dip(lag, unit) + roughness(lag); }

 private:
  double distanceTo(const std::vector<double>& other) const {
    double sum = 0;
    for (std::size_t i = 0; i < base_.size(); ++i) {
      const double difference = std::abs(base_[i] - other[i]);
      sum += std::isfinite(difference) ? difference : 0;
    }
    return sum;
  }

  const Tensor& values_;
  std::int64_t first_;
  std::int64_t step_;
  std::vector<double> base_;
  double spread_ = 0;
  std::map<std::int64_t, double> known_;
};

/// Those that leave at least `leastRest`, in ascending order.
std::vector<std::int64_t> sidesOf(std::int64_t count, std::int64_t leastRest) {
  std::vector<std::int64_t> sides;
  for (std::int64_t side = 1; side * side <= count; ++side) {
    if (count % side != 0) continue;
    sides.push_back(side);
    if (side * side != count) sides.push_back(count / side);
  }
  std::erase_if(sides, [&](std::int64_t side) { return side < kLeastSide || count / side < leastRest; });
  std::ranges::sort(sides);
  return sides;
}

/// Decides between shapes that the values say nothing about.
double oblongness(const Shape& sides) {
  const auto [least, most] = std::ranges::minmax(sides);
  return 0.03 * std::log(static_cast<double>(most) / static_cast<double>(least));
}

/// Runs of whole elements from all over `bytes`.
std::string sampleOfBytes(std::string_view bytes) {
  constexpr std::size_t kRuns = 61;
  constexpr std::size_t kRunBytes = 1536;
  if (bytes.size() <= kRuns * kRunBytes) return std::string(bytes);
  std::string sample;
  for (std::size_t run = 0; run < kRuns; ++run) sample += bytes.substr(bytes.size() / kRuns * run / 48 * 48, kRunBytes);
  return sample;
}

std::vector<double> numbersAs(std::string_view sample, ElementGuess guess) {
  const Tensor tensor = decodeRaw(sample, guess.dtype, guess.order).value_or(Tensor());
  std::vector<double> numbers(tensor.size());
  tensor.readNumbers(0, 1, numbers);
  return numbers;
}

/// Between each number and the one `lag` before it, or just those of one `phase` of the lag.
double meanStep(const std::vector<double>& numbers, std::size_t lag, std::optional<std::size_t> phase = std::nullopt) {
  const std::size_t stride = phase ? lag : 1;
  double sum = 0;
  for (std::size_t i = lag + phase.value_or(0); i < numbers.size(); i += stride)
    sum += std::abs(numbers[i] - numbers[i - lag]);
  return sum * static_cast<double>(stride) / static_cast<double>(std::max<std::size_t>(1, numbers.size()));
}

/// Other data, read as floats, is full of absurd exponents.
bool looksLikeFloats(std::string_view sample, ElementGuess guess) {
  const std::vector<double> numbers = numbersAs(sample, guess);
  const auto usual = std::ranges::count_if(numbers, [](double x) { return std::abs(x) > 1e-12 && std::abs(x) < 1e12; });
  const auto blank = std::ranges::count_if(numbers, [](double x) { return x == 0 || !std::isfinite(x); });
  // Round doubles have low halves of zeros, and high halves that pass for floats.
  bool lowHalvesEmpty = guess.dtype == DType::Float32 && numbers.size() >= 8;
  for (std::size_t i = guess.order == ByteOrder::Little ? 0 : 1; i < numbers.size(); i += 2)
    lowHalvesEmpty = lowHalvesEmpty && numbers[i] == 0;
  return usual > 0 && !lowHalvesEmpty && (std::ssize(numbers) - usual - blank) * 20 <= usual;
}

std::int64_t likeliestWidth(std::string_view sample, std::size_t size) {
  const std::vector<double> bytes = numbersAs(sample, {});
  std::size_t width = 1;
  for (const std::size_t wider : {2, 4, 8}) {
    if (size % wider != 0 || size < 16 * wider) continue;
    // The low bytes of wide samples can be pure noise, and then only the high one is much smoother.
    const double narrow = meanStep(bytes, width);
    const double high = std::min(meanStep(bytes, wider, 0), meanStep(bytes, wider, wider - 1));
    if (meanStep(bytes, wider) < (high < 0.3 * narrow ? 0.85 : 0.6) * narrow) width = wider;
  }
  return static_cast<std::int64_t>(width);
}

}  // namespace

ElementGuess guessElement(std::string_view bytes, std::optional<std::int64_t> width) {
  using enum DType;
  constexpr std::array kOrders{ByteOrder::Little, ByteOrder::Big};
  const std::string sample = sampleOfBytes(bytes);
  for (const ByteOrder order : kOrders) {
    for (const DType dtype : {Float32, Float64}) {
      const std::int64_t each = elementBytes(dtype);
      const bool fits = width ? width == each : std::ssize(bytes) % each == 0 && std::ssize(bytes) >= 4 * each;
      if (fits && looksLikeFloats(sample, {dtype, order})) return {dtype, order};
    }
  }
  const std::int64_t each = width ? *width : likeliestWidth(sample, bytes.size());
  std::optional<ElementGuess> best;
  double bestStep = 0;
  for (const ByteOrder order : kOrders) {
    for (const DType dtype : {UInt8, Int8, Int16, UInt16, Int32, Int64}) {
      if (elementBytes(dtype) != each) continue;
      // The usual readings come first, and another must be clearly better.
      const double step = meanStep(numbersAs(sample, {dtype, order}), 1);
      if (best && step >= 0.7 * bestStep) continue;
      if (dtype == Int8 && std::ranges::all_of(sample, [](char byte) { return byte == 0 || byte == '\xff'; })) continue;
      best = {dtype, order};
      bestStep = step;
    }
  }
  return best.value_or(ElementGuess());
}

std::vector<ShapeCandidate> shapeCandidates(const Tensor& values) {
  constexpr std::size_t kWidthsTried = 4;
  constexpr std::size_t kMostCandidates = 10;
  if (values.dtype() == DType::String || values.size() < kLeastSide * kLeastSide) return {};
  LagProbe probe(values);
  std::int64_t channels = 1;
  for (const std::int64_t more : {2, 3, 4}) {
    if (values.size() % more == 0 && probe.roughness(more) < 0.8 * probe.roughness(channels)) channels = more;
  }
  const std::int64_t count = values.size() / channels;
  std::multimap<double, std::int64_t> widths;
  for (const std::int64_t width : sidesOf(count, kLeastSide)) {
    const double shapeliness =
        std::min(oblongness({width, count / width}), oblongness({width, count / width / width + 1}));
    widths.emplace(probe.misfit(width * channels, channels) + shapeliness, width);
  }

  std::multimap<double, ShapeCandidate> ranked;
  const auto offer = [&](double misfit, ShapeCandidate candidate) {
    misfit += oblongness(candidate.shape);
    if (channels > 1) candidate.shape.push_back(channels);
    ranked.emplace(misfit, std::move(candidate));
  };
  for (const std::int64_t width : widths | std::views::values | std::views::take(kWidthsTried)) {
    const std::int64_t row = width * channels;
    const double rowMisfit = 2 * probe.misfit(row, channels);
    const bool rowsRepeat = probe.dip(row, channels) < kClearDip;
    // A picture ranks after the volumes whose planes repeat, and before the others.
    offer(rowMisfit + 1, {{count / width, width}, false, rowsRepeat});
    for (const std::int64_t height : sidesOf(count / width, kLeastSide)) {
      const double dip = probe.dip(height * row, row);
      const bool planesRepeat = dip < kClearDip;
      offer(rowMisfit + (planesRepeat ? (dip + std::min(probe.roughness(height * row), 1.0)) / 2 : 1.1),
            {{count / width / height, height, width}, true, rowsRepeat && planesRepeat});
    }
  }
  std::vector<ShapeCandidate> candidates;
  for (const auto& [misfit, candidate] : ranked | std::views::take(kMostCandidates)) candidates.push_back(candidate);
  return candidates;
}

double roughnessAt(const Tensor& values, std::int64_t lag) {
  return LagProbe(values).roughness(lag);
}

}  // namespace rl
