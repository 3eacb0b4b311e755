#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "core/base/result.h"

namespace rl {

/// The link between a long synchronous function and whoever waits for it: progress out, a stop request in.
/// Every member may be called from any thread.
class Job {
 public:
  struct Progress {
    std::string stage;
    double fraction = 0;
  };

  /// `threads` of 0 means one per core.
  explicit Job(unsigned threads = 0);

  unsigned threads() const { return threads_; }

  /// Safe in a signal handler.
  void requestStop() { stop_.store(true, std::memory_order_relaxed); }
  bool stopRequested() const { return stop_.load(std::memory_order_relaxed); }

  void beginStage(std::string stage, std::uint64_t totalWork);
  void advance(std::uint64_t work) { done_.fetch_add(work, std::memory_order_relaxed); }
  Progress progress() const;

 private:
  unsigned threads_;
  std::atomic<bool> stop_ = false;
  std::atomic<std::uint64_t> done_ = 0;
  mutable std::mutex mutex_;
  std::string stage_;
  std::uint64_t total_ = 0;
};

/// The thread is not joinable if the system has none to spare, and the caller must then do without.
std::jthread tryStartThread(std::function<void(const std::stop_token&)> work);

/// Runs `task(0)` to `task(count - 1)` on the job's threads, started in order. No task starts after a failure or a stop
/// request. Of several failures the lowest-numbered is returned, so that the message does not depend on timing.
Result<> runInParallel(Job& job, std::size_t count, const std::function<Result<>(std::size_t)>& task);

}  // namespace rl
