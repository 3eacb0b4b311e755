#pragma once

#include <cstdint>
#include <vector>

#include "core/base/job.h"
#include "core/tensor/tensor.h"

namespace rl {

/// The values that are shown as the two ends of a colour map.
struct ValueWindow {
  double low = 0;
  double high = 1;

  double level() const { return low / 2 + high / 2; }
  double width() const { return high - low; }
  bool operator==(const ValueWindow&) const = default;
};

/// The range, mean, deviation and histogram leave out what is not finite. Complex numbers count by their magnitude.
struct ValueSummary {
  std::int64_t finite = 0;
  std::int64_t nans = 0;
  std::int64_t infinities = 0;
  double least = 0;
  double most = 0;
  double mean = 0;
  double deviation = 0;
  ValueWindow binned;                   ///< what the histogram spans
  std::vector<std::int64_t> histogram;  ///< a bin holds as many integers as any other
  ValueWindow automatic;
};

/// Every `step`th value from `first` on.
struct ValueRun {
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 0;
};

/// If `job` is asked to stop, it ends early, and what it gives is of no use.
ValueSummary summarizeRun(const Tensor& tensor, ValueRun run, const Job& job = Job(1));
inline ValueSummary summarizeTensor(const Tensor& tensor) {
  return summarizeRun(tensor, {0, 1, tensor.dtype() == DType::String ? 0 : tensor.size()});
}

/// From percentile 0.5 to 99.5 of an even sample, or its whole range where those are equal.
ValueWindow automaticWindow(const Tensor& tensor, ValueRun run);

}  // namespace rl
