#include "ui/document/worker.h"

#include "core/io/process.h"

namespace rl::ui {

Worker::~Worker() {
  blockSignals(true);
  abandon();
}

void Worker::enqueue(Task task) {
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back({std::move(task), generation_});
  }
  if (!thread_.joinable()) thread_ = tryStartThread([this](const std::stop_token& stop) { loop(stop); });
  if (!thread_.joinable()) QMetaObject::invokeMethod(this, [this] { runWithoutThread(); }, Qt::QueuedConnection);
  changed_.notify_all();
  if (++undelivered_ == 1) Q_EMIT busyChanged();
}

void Worker::loop(const std::stop_token& stop) {
  if (priority_ == Priority::Background) lowerThreadPriority();
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !queue_.empty() && !running_; })) runNext(lock);
}

void Worker::runWithoutThread() {
  std::unique_lock lock(mutex_);
  while (!thread_.joinable() && !queue_.empty() && !running_) runNext(lock);
}

void Worker::runNext(std::unique_lock<std::mutex>& lock) {
  Entry entry = std::move(queue_.front());
  queue_.pop_front();
  Job& job = running_.emplace();
  lock.unlock();
  std::function<void()> done = entry.task(job);
  entry.task = nullptr;  // what it captured may be large, and is better freed here
  QMetaObject::invokeMethod(
      this, [this, generation = entry.generation, done = std::move(done)] { deliver(generation, done); },
      Qt::QueuedConnection);
  lock.lock();
  running_.reset();
  changed_.notify_all();
}

void Worker::deliver(std::uint64_t generation, const std::function<void()>& done) {
  if (generation != generation_) return;
  --undelivered_;
  done();
  if (!busy()) Q_EMIT busyChanged();
}

void Worker::cancel() {
  const std::scoped_lock lock(mutex_);
  if (running_) running_->requestStop();
}

void Worker::abandon() {
  ++generation_;
  {
    const std::scoped_lock lock(mutex_);
    queue_.clear();
    if (running_) running_->requestStop();
  }
  if (std::exchange(undelivered_, 0) > 0) Q_EMIT busyChanged();
}

void Worker::finishAll() {
  runWithoutThread();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queue_.empty() && !running_; });
}

std::optional<Job::Progress> Worker::progress() const {
  const std::scoped_lock lock(mutex_);
  return running_ ? std::optional(running_->progress()) : std::nullopt;
}

}  // namespace rl::ui
