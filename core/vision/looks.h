#pragma once

#include "core/vision/fit/inspection.h"
#include "core/vision/similar.h"

namespace rl::vision {

/// All the objects or images that have been seen, as directions from their mean. The sight must outlive it.
class Looks {
 public:
  Looks(const Sight& sight, bool ofObjects);

  Index size() const { return std::ssize(items_); }
  const Item& operator[](Index at) const { return items_[at]; }
  /// A row of length one for each of `count` items, `step` apart.
  Matrix rows(Index first, Index count, Index step = 1) const;
  /// The same for the image, or for one of the boxes of its labels or finds.
  Row directionOf(const SeenImage& image, const Examined& boxes, Index box) const;

  struct Neighbour {
    float cosine = 0;
    Index index = 0;
  };
  /// For each item, the `most` nearest among every `step`th item, apart from itself; the nearest first.
  Result<std::vector<std::vector<Neighbour>>> neighbours(std::size_t most, Index step, Job& job) const;

 private:
  bool ofObjects_;
  std::vector<Item> items_;
  std::vector<std::pair<const SeenImage*, Index>> places_;
  Row mean_;
};

}  // namespace rl::vision
