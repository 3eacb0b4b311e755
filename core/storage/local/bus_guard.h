#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

namespace rl {

/// A mapping that the SIGBUS handler looks after: on a fault inside it, the handler maps zeros over the whole range,
/// sets `faulted` and lets the read go on. A fault anywhere else is passed to the previous handler.
struct GuardedRange {
  std::atomic<std::uintptr_t> begin = 0;
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> faulted = false;
  GuardedRange* next = nullptr;
};

/// `mapping` must be a whole mapping, and be released before it is unmapped.
GuardedRange* guardRange(std::string_view mapping);
void releaseRange(GuardedRange* range);

}  // namespace rl
