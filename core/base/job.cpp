#include "core/base/job.h"

#include <algorithm>
#include <system_error>
#include <vector>

#include <QThread>

namespace rl {

Job::Job(unsigned threads)
    : threads_(threads != 0 ? threads : static_cast<unsigned>(std::max(1, QThread::idealThreadCount()))) {}

void Job::beginStage(std::string stage, std::uint64_t totalWork) {
  const std::scoped_lock lock(mutex_);
  stage_ = std::move(stage);
  total_ = totalWork;
  done_ = 0;
}

Job::Progress Job::progress() const {
  const std::scoped_lock lock(mutex_);
  const double fraction = total_ == 0 ? 0 : static_cast<double>(done_.load()) / static_cast<double>(total_);
  return {stage_, std::min(fraction, 1.0)};
}

std::jthread tryStartThread(std::function<void(const std::stop_token&)> work) {
  try {
    return std::jthread(std::move(work));
  } catch (const std::system_error&) {
    return {};
  }
}

Result<> runInParallel(Job& job, std::size_t count, const std::function<Result<>(std::size_t)>& task) {
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> finished = 0;
  std::mutex mutex;
  std::size_t firstFailed = count;
  Result<> outcome;

  const auto work = [&] {
    for (std::size_t index = next++; index < count && !job.stopRequested(); index = next++) {
      Result<> result = catchingOutOfMemory([&] { return task(index); });
      ++finished;
      if (result) continue;
      next = count;
      const std::scoped_lock lock(mutex);
      if (index < firstFailed) {
        firstFailed = index;
        outcome = std::move(result);
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (std::size_t i = 1; i < std::min<std::size_t>(job.threads(), count); ++i) {
      if (!helpers.emplace_back(tryStartThread([&](const std::stop_token&) { work(); })).joinable()) break;
    }
    work();
  }
  if (outcome && finished < count) return cancelled();
  return outcome;
}

}  // namespace rl
