#pragma once

#include <cstdint>
#include <vector>

namespace rl {

/// A byte, 0 or 1, for each row or object of a chunk.
using Mask = std::vector<std::uint8_t>;

template <typename Test>
Mask maskOf(std::size_t count, Test test) {
  Mask mask(count);
  // A byte pointer may alias anything, which would have every column's address loaded again after each store.
  std::uint8_t* __restrict out = mask.data();
  for (std::size_t i = 0; i < count; ++i) out[i] = static_cast<std::uint8_t>(test(i));
  return mask;
}

}  // namespace rl
