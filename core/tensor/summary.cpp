#include "core/tensor/summary.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace rl {
namespace {

constexpr double kMostBins = 128;

template <typename Visit>
void forEachNumber(const Tensor& tensor, ValueRun run, const Job& job, Visit visit) {
  std::array<double, 2048> buffer{};
  for (std::int64_t done = 0; done < run.count && !job.stopRequested(); done += std::ssize(buffer)) {
    const auto numbers = std::span(buffer).first(std::min(std::ssize(buffer), run.count - done));
    tensor.readNumbers(run.first + done * run.step, run.step, numbers);
    for (const double number : numbers) visit(number);
  }
}

void chooseBins(ValueSummary& summary, bool integers) {
  const double range = summary.most - summary.least;
  const double perBin = std::ceil((range + 1) / kMostBins);
  const double bins = integers ? std::ceil((range + 1) / perBin) : range > 0 ? kMostBins : 1;
  summary.binned = integers || range == 0 ? ValueWindow{summary.least - 0.5, summary.least - 0.5 + bins * perBin}
                                          : ValueWindow{summary.least, summary.most};
  summary.histogram.resize(static_cast<std::size_t>(bins));
}

}  // namespace

ValueSummary summarizeRun(const Tensor& tensor, ValueRun run, const Job& job) {
  ValueSummary summary;
  double least = std::numeric_limits<double>::infinity();
  double most = -least;
  double sum = 0;
  forEachNumber(tensor, run, job, [&](double number) {
    if (!std::isfinite(number)) return void(++(std::isnan(number) ? summary.nans : summary.infinities));
    least = std::min(least, number);
    most = std::max(most, number);
    sum += number;
  });
  summary.finite = run.count - summary.nans - summary.infinities;
  if (summary.finite == 0 || job.stopRequested()) return summary;
  summary.least = least;
  summary.most = most;
  summary.mean = sum / static_cast<double>(summary.finite);

  chooseBins(summary, !isFloating(partOf(tensor.dtype())));
  const auto bins = static_cast<double>(summary.histogram.size());
  const double scale = bins / summary.binned.width();
  double squares = 0;
  forEachNumber(tensor, run, job, [&](double number) {
    if (!std::isfinite(number)) return;
    squares += (number - summary.mean) * (number - summary.mean);
    const double bin = (number - summary.binned.low) * scale;
    ++summary.histogram[bin > 0 ? static_cast<std::size_t>(std::min(bin, bins - 1)) : 0];
  });
  summary.deviation = std::sqrt(squares / static_cast<double>(summary.finite));
  summary.automatic = automaticWindow(tensor, run);
  if (summary.automatic.high < least || summary.automatic.low > most ||
      summary.automatic == ValueWindow{least, least + 1})
    summary.automatic = {least, most > least ? most : least + 1};  // the sample missed what little there is
  return summary;
}

ValueWindow automaticWindow(const Tensor& tensor, ValueRun run) {
  constexpr std::int64_t kSample = 1 << 16;
  std::int64_t skip = std::max<std::int64_t>(1, run.count / kSample);
  while (std::gcd(skip, run.count) != 1 && skip > 1) ++skip;  // or it would see only a few columns
  std::vector<double> sample;
  forEachNumber(tensor, {run.first, run.step * skip, run.count / skip}, Job(1), [&](double number) {
    if (std::isfinite(number)) sample.push_back(number);
  });
  if (sample.empty()) return {};
  const auto ranked = [&](std::int64_t rank) {
    std::nth_element(sample.begin(), sample.begin() + rank, sample.end());
    return sample[rank];
  };
  for (const std::int64_t tail : {std::ssize(sample) / 200, std::int64_t{0}}) {
    const ValueWindow window{ranked(tail), ranked(std::ssize(sample) - 1 - tail)};
    if (window.low < window.high) return window;
  }
  return {sample[0], sample[0] + 1};
}

}  // namespace rl
