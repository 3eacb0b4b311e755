#pragma once

#include <span>
#include <vector>

#include "core/layout/annotations.h"

namespace rl {

/// Intersection over union.
float overlapOf(const Box& a, const Box& b);

struct Overlap {
  std::size_t later = 0;
  std::size_t earlier = 0;
  bool sameClass = false;

  auto operator<=>(const Overlap&) const = default;
};

/// Finds the boxes of one record that all but coincide. Reuse one on a thread.
class OverlapFinder {
 public:
  /// Each object that overlaps an earlier one of its frame by at least `least`, once and in order. A partner of its own
  /// class is preferred. Valid until the next call.
  std::span<const Overlap> find(std::span<const Object> objects, float least);

 private:
  void compareAllPairs(std::span<const Object> objects, float least);
  /// Looks for partners within each frame, or within each class of each frame.
  void search(std::span<const Object> objects, float least, bool byClass);

  std::vector<std::size_t> order_;
  std::vector<std::optional<Overlap>> partners_;
  std::vector<Overlap> found_;
};

}  // namespace rl
