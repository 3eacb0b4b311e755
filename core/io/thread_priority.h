#pragma once

namespace rl {

/// Makes the calling thread, and those that it starts, give way to others. It cannot be undone.
void lowerThreadPriority();

}  // namespace rl
