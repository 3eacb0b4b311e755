#pragma once

#include <array>
#include <numeric>
#include <vector>

namespace rl {

/// The best precision that is reached at a recall of at least 0, 0.01, … 1.
using PrecisionCurve = std::array<double, 101>;

/// `hits` says of each prediction, the strongest first, whether it found one of the `labels`.
inline PrecisionCurve precisionCurve(const std::vector<bool>& hits, std::size_t labels) {
  std::vector<double> atHit;
  for (std::size_t i = 0; i < hits.size(); ++i) {
    if (hits[i]) atHit.push_back(static_cast<double>(atHit.size() + 1) / static_cast<double>(i + 1));
  }
  for (std::size_t i = atHit.size(); i > 1; --i) atHit[i - 2] = std::max(atHit[i - 2], atHit[i - 1]);

  PrecisionCurve curve{};
  std::size_t found = 1;
  for (std::size_t step = 0; step < curve.size(); ++step) {
    // Rounded as in pycocotools, for which 35 labels out of 100 fall short of step 35.
    const double recall = static_cast<double>(step) * 0.01;
    while (found <= atHit.size() && static_cast<double>(found) / static_cast<double>(labels) < recall) ++found;
    if (found <= atHit.size()) curve[step] = atHit[found - 1];
  }
  return curve;
}

inline double averagePrecision(const PrecisionCurve& curve) {
  return std::accumulate(curve.begin(), curve.end(), 0.0) / static_cast<double>(curve.size());
}

}  // namespace rl
