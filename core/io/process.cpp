#include "core/io/process.h"

#include <algorithm>
#include <csignal>
#include <latch>
#include <memory>
#include <vector>

#include <malloc.h>
#include <unistd.h>

#include <QThreadPool>

#include "core/storage/remote/transfers.h"

namespace rl {
namespace {

std::atomic<Job*> interruptibleJob = nullptr;

unsigned countSpareThreads(unsigned most) {
  std::latch counted(1);
  std::vector<std::jthread> threads;
  threads.reserve(most);
  while (threads.size() < most) {
    std::jthread thread = tryStartThread([&](const std::stop_token&) { counted.wait(); });
    if (!thread.joinable()) break;
    threads.push_back(std::move(thread));
  }
  counted.count_down();
  return static_cast<unsigned>(threads.size());
}

}  // namespace

unsigned reserveImageThreads(unsigned wanted) {
  constexpr unsigned kStackBytes = 1 << 20;
  const unsigned spare = countSpareThreads(2 * wanted);
  // The system counts a thread for a moment after it has ended.
  if (spare < 2 * wanted) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const auto count = static_cast<int>(spare + 1) / 2;
  QThreadPool& pool = *QThreadPool::globalInstance();
  pool.setStackSize(kStackBytes);
  pool.setExpiryTimeout(-1);
  pool.setMaxThreadCount(std::max(count, 1));
  const auto allStarted = std::make_shared<std::latch>(count + 1);
  for (int i = 0; i < count; ++i) pool.start([allStarted] { allStarted->arrive_and_wait(); });
  allStarted->arrive_and_wait();
  return spare;
}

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
      interruptTransfers();
      std::signal(received, SIG_DFL);
    });
    if (previous == SIG_IGN) std::signal(signal, SIG_IGN);  // as under nohup
  }
}

StopOnInterrupt::~StopOnInterrupt() {
  interruptibleJob = nullptr;
}

}  // namespace rl
