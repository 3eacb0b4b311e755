#pragma once

#include <cstdint>
#include <limits>
#include <ranges>
#include <vector>

namespace rl {

/// A long list of indices, which take a byte each for as long as all fit in one.
struct IndexList {
  std::vector<std::uint8_t> narrow;
  std::vector<std::uint32_t> wide;  ///< if it holds any, it holds all

  bool empty() const { return size() == 0; }
  std::size_t size() const { return narrow.size() + wide.size(); }
  std::uint32_t operator[](std::size_t at) const { return wide.empty() ? narrow[at] : wide[at]; }

  auto slice(std::uint32_t first, std::uint32_t end) const {
    return std::views::iota(first, end) | std::views::transform([this](std::uint32_t at) { return (*this)[at]; });
  }

  void clear() {
    narrow.clear();
    wide.clear();
  }

  void append(std::uint32_t index) {
    if (wide.empty() && index <= std::numeric_limits<std::uint8_t>::max())
      return narrow.push_back(static_cast<std::uint8_t>(index));
    wide.insert(wide.end(), narrow.begin(), narrow.end());
    narrow.clear();
    wide.push_back(index);
  }
};

}  // namespace rl
