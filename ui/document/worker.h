#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include <QObject>

#include "core/base/job.h"

namespace rl::ui {

/// Runs the core's synchronous functions on a thread of its own, one after another, and hands each result back on the
/// GUI thread. This is the only bridge between the two. `work` must capture by value whatever it uses.
///
/// If the system has no thread to spare, the functions run on the GUI thread instead, each from the event loop.
///
/// Destroying a Worker stops the running job, waits for it, and delivers nothing more; so as the last member of its
/// owner, it lets `done` use the owner freely.
class Worker : public QObject {
  Q_OBJECT

 public:
  /// Jobs that keep every core busy should be Background, so that painting and thumbnails go first.
  enum class Priority { Normal, Background };

  explicit Worker(Priority priority = Priority::Normal) : priority_(priority) {}
  ~Worker() override;

  /// `work(Job&)` returns a Result, which `done` receives.
  template <typename Work, typename Done>
  void run(Work work, Done done) {
    using Outcome = std::invoke_result_t<Work, Job&>;
    enqueue([work = std::move(work), done = std::move(done)](Job& job) mutable -> std::function<void()> {
      auto outcome = std::make_shared<Outcome>();
      try {
        *outcome = work(job);
      } catch (const std::bad_alloc&) {
        *outcome = fail("out of memory");
      }
      return [outcome, done = std::move(done)] { done(std::move(*outcome)); };
    });
  }

  /// For a job that makes all earlier ones pointless.
  template <typename Work, typename Done>
  void runInstead(Work work, Done done) {
    abandon();
    run(std::move(work), std::move(done));
  }

  /// Stops the running job. Its `done` is called, and the jobs behind it still run.
  void cancel();
  /// Stops and forgets all jobs: no `done` of theirs is called.
  void abandon();
  /// Blocks until every job has run, without delivering their results.
  void finishAll();

  /// From run() until the last `done`.
  bool busy() const { return undelivered_ > 0; }
  std::optional<Job::Progress> progress() const;

 Q_SIGNALS:
  void busyChanged();

 private:
  using Task = std::function<std::function<void()>(Job&)>;
  struct Entry {
    Task task;
    std::uint64_t generation;
  };

  void enqueue(Task task);
  void loop(const std::stop_token& stop);
  void runNext(std::unique_lock<std::mutex>& lock);
  void runWithoutThread();
  void deliver(std::uint64_t generation, const std::function<void()>& done);

  Priority priority_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Entry> queue_;
  std::optional<Job> running_;
  std::uint64_t generation_ = 0;  // these two belong to the GUI thread
  std::size_t undelivered_ = 0;
  std::jthread thread_;  // started for the first job
};

}  // namespace rl::ui
