#pragma once

#include "core/base/job.h"

/// How the process and its threads stand towards the system.
namespace rl {

/// Makes the calling thread, and those that it starts, give way to others. It cannot be undone.
void lowerThreadPriority();

/// Qt shares the work on a large image among threads of its own, and waits for ever if one cannot be started. This
/// starts up to `wanted` of them for good, while there are threads to spare. Returns how many threads the system let
/// it start, of twice that number.
unsigned reserveImageThreads(unsigned wanted);

/// A write past the user's limit on file size then fails like any other, instead of ending the process.
void surviveFileSizeLimit();

/// Large blocks then go back to the system as they are freed. The allocator would keep them, for each thread apart.
void keepNoLargeFreeBlocks();

/// Gives freed memory back to the system, which the allocator does not do by itself once a large result is replaced.
void releaseFreedMemory();

bool errorStreamIsTerminal();

/// While it lives, the first interrupt stops the job, which can clean up after itself. A second ends the process.
class StopOnInterrupt {
 public:
  explicit StopOnInterrupt(Job& job);
  StopOnInterrupt(const StopOnInterrupt&) = delete;
  StopOnInterrupt& operator=(const StopOnInterrupt&) = delete;
  ~StopOnInterrupt();
};

}  // namespace rl
