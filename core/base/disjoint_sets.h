#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace rl {

/// Union-find over a list in which each item names a lower one of its set, or itself. The lowest stands for the set.
class DisjointSets {
 public:
  explicit DisjointSets(std::vector<std::uint32_t>& parents) : parents_(parents) {}

  std::uint32_t find(std::uint32_t item) {
    while (parents_[item] != item) {
      parents_[item] = parents_[parents_[item]];
      item = parents_[item];
    }
    return item;
  }
  void unite(std::uint32_t a, std::uint32_t b) {
    const auto [low, high] = std::minmax({find(a), find(b)});
    parents_[high] = low;
  }

 private:
  std::vector<std::uint32_t>& parents_;
};

}  // namespace rl
