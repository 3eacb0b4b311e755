#include "core/io/process.h"

#include <csignal>

#include <malloc.h>
#include <unistd.h>

namespace rl {
namespace {

std::atomic<Job*> interruptibleJob = nullptr;

}  // namespace

void lowerThreadPriority() {
  // On Linux the nice value belongs to the thread. If it cannot be changed, the work is merely less polite.
  constexpr int kSteps = 10;
  [[maybe_unused]] const int value = ::nice(kSteps);
}

void surviveFileSizeLimit() {
  std::signal(SIGXFSZ, SIG_IGN);
}

void keepNoLargeFreeBlocks() {
#ifdef __GLIBC__
  constexpr int kLarge = 2 << 20;
  ::mallopt(M_MMAP_THRESHOLD, kLarge);
  ::mallopt(M_TRIM_THRESHOLD, 2 * kLarge);
#endif
}

void releaseFreedMemory() {
#ifdef __GLIBC__
  ::malloc_trim(0);
#endif
}

bool errorStreamIsTerminal() {
  return ::isatty(STDERR_FILENO) != 0;
}

StopOnInterrupt::StopOnInterrupt(Job& job) {
  interruptibleJob = &job;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    const auto previous = std::signal(signal, [](int received) {
      if (Job* running = interruptibleJob) running->requestStop();
      std::signal(received, SIG_DFL);
    });
    if (previous == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
}

StopOnInterrupt::~StopOnInterrupt() {
  interruptibleJob = nullptr;
}

}  // namespace rl
