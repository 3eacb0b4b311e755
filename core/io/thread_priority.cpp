#include "core/io/thread_priority.h"

#include <unistd.h>

namespace rl {

void lowerThreadPriority() {
  // On Linux the nice value belongs to the thread. If it cannot be changed, the work is merely less polite.
  constexpr int kSteps = 10;
  [[maybe_unused]] const int value = ::nice(kSteps);
}

}  // namespace rl
