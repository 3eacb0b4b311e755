#include "ui/document/task.h"

#include "core/io/process.h"

namespace rl::ui {

Task::Task(Priority priority) : priority_(priority) {
  pause_.setSingleShot(true);
  connect(&pause_, &QTimer::timeout, this, &Task::goOn);
}

Task::~Task() {
  blockSignals(true);
  drop();
}

void Task::afterPause(int milliseconds, std::function<void()> start) {
  drop();
  deferred_ = std::move(start);
  pause_.start(milliseconds);
}

void Task::whenIdle(std::function<void()> start) {
  if (!busy()) return start();
  deferred_ = std::move(start);
}

void Task::goOn() {
  if (!busy() && deferred_ && !pause_.isActive()) std::exchange(deferred_, nullptr)();
  if (!busy()) Q_EMIT busyChanged();
}

void Task::enqueue(std::function<void(Job&)> job) {
  {
    const std::scoped_lock lock(mutex_);
    queue_.push_back(std::move(job));
  }
  if (!thread_.joinable()) thread_ = tryStartThread([this](const std::stop_token& stop) { loop(stop); });
  if (!thread_.joinable()) QMetaObject::invokeMethod(this, [this] { runWithoutThread(); }, Qt::QueuedConnection);
  changed_.notify_all();
  if (++undelivered_ == 1) Q_EMIT busyChanged();
}

void Task::loop(const std::stop_token& stop) {
  if (priority_ == Priority::Background) lowerThreadPriority();
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !queue_.empty() && !running_; })) runNext(lock);
}

void Task::runWithoutThread() {
  std::unique_lock lock(mutex_);
  while (!thread_.joinable() && !queue_.empty() && !running_) runNext(lock);
}

void Task::runNext(std::unique_lock<std::mutex>& lock) {
  std::function<void(Job&)> next = std::move(queue_.front());
  queue_.pop_front();
  Job& job = running_.emplace();
  lock.unlock();
  std::exchange(next, nullptr)(job);  // what it captured may be large, and is better freed outside the lock
  lock.lock();
  running_.reset();
  changed_.notify_all();
}

void Task::cancel() {
  const std::scoped_lock lock(mutex_);
  if (running_) running_->requestStop();
}

void Task::drop() {
  gate_.dropEarlier();
  pause_.stop();
  deferred_ = nullptr;
  succeeded_ = false;
  {
    const std::scoped_lock lock(mutex_);
    queue_.clear();
    if (running_) running_->requestStop();
  }
  if (std::exchange(undelivered_, 0) > 0) Q_EMIT busyChanged();
}

void Task::finishAll() {
  runWithoutThread();
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queue_.empty() && !running_; });
}

Job::Progress Task::progress() const {
  const std::scoped_lock lock(mutex_);
  return running_ && busy() ? running_->progress() : Job::Progress();
}

}  // namespace rl::ui
