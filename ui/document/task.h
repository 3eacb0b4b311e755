#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

#include <QTimer>

#include "core/base/job.h"

namespace rl::ui {

/// The one place where a result is found to be stale. It wraps callbacks, which do nothing once dropEarlier() has been
/// called. For the GUI thread; it must outlive the threads that hold its relays.
class ResultGate : public QObject {
 public:
  void dropEarlier() { ++generation_; }

  template <typename... Results, typename Use>
  auto guard(Use use) {
    return [this, use = std::move(use), generation = generation_](Results&&... results) {
      if (generation == generation_) use(std::move(results)...);
    };
  }

  /// The same, but it may be called on any thread, and `use` runs later on the GUI thread.
  template <typename... Results, typename Use>
  auto relay(Use use) {
    return [this, guarded = guard<Results...>(std::move(use))](Results... results) {
      auto call = [guarded, ... results = std::move(results)]() mutable { guarded(std::move(results)...); };
      QMetaObject::invokeMethod(this, std::move(call), Qt::QueuedConnection);
    };
  }

 private:
  std::uint64_t generation_ = 0;
};

/// The one way to run the core's synchronous functions in the background. Jobs run one after another on the task's
/// thread (or from the event loop, if the system has none to spare), and results arrive on the GUI thread.
///
/// `work` may take a Job&, may return a Result or a plain value, and must capture by value whatever it uses. A `done`
/// that takes a Result hears of failures too; one that takes the plain value leaves them to failed().
///
/// Destroying a Task stops the running job, waits for it, and delivers nothing more; so as the last member of its
/// owner, it lets `done` use the owner freely.
class Task : public QObject {
  Q_OBJECT

 public:
  /// Jobs that keep every core busy should be Background, so that painting and thumbnails go first.
  enum class Priority { Normal, Background };

  explicit Task(Priority priority = Priority::Normal);
  ~Task() override;

  /// In place of all earlier jobs, whose results are dropped.
  template <typename Work, typename Done>
  void run(Work work, Done done) {
    drop();
    queue(std::move(work), std::move(done));
  }

  /// After the earlier jobs.
  template <typename Work, typename Done = void (*)(const Result<>&)>
  void queue(Work work, Done done = [](const Result<>&) {}) {
    using Outcome = decltype(attempt(work, std::declval<Job&>()));
    const auto deliver = gate_.relay<Outcome>([this, done = std::move(done)](Outcome&& outcome) {
      --undelivered_;
      succeeded_ = outcome.has_value();
      if constexpr (std::is_invocable_v<Done, Outcome>) {
        done(std::move(outcome));
      } else if (!outcome) {
        Q_EMIT failed(outcome.error());
      } else if constexpr (std::is_same_v<Outcome, Result<>>) {
        done();
      } else {
        done(std::move(*outcome));
      }
      goOn();
    });
    enqueue([work = std::move(work), deliver](Job& job) mutable { deliver(attempt(work, job)); });
  }

  /// Drops the earlier jobs, and calls `start` unless something else is asked for first. For typing.
  void afterPause(int milliseconds, std::function<void()> start);
  /// Calls `start` once the running job has delivered, unless another takes its place. For dragging, where a late
  /// result is better than none.
  void whenIdle(std::function<void()> start);
  /// For partial results, which are dropped along with the jobs.
  ResultGate& gate() { return gate_; }

  /// Stops the running job. Its result still arrives, and the jobs behind it still run.
  void cancel();
  /// Stops and forgets all jobs.
  void drop();
  /// Blocks until every job has run, without delivering their results.
  void finishAll();

  bool busy() const { return undelivered_ > 0; }
  /// Whether the last job has succeeded, and has not been dropped since.
  bool isUpToDate() const { return succeeded_ && !busy(); }
  /// Without a stage, unless a job is running and has begun one.
  Job::Progress progress() const;

 Q_SIGNALS:
  void busyChanged();
  void failed(const rl::Error& error);

 private:
  template <typename T>
  static Result<T> asResult(Result<T> result) {
    return result;
  }
  template <typename T>
  static Result<T> asResult(T value) {
    return value;
  }

  template <typename Work>
  static auto attempt(Work& work, Job& job) {
    return catchingOutOfMemory([&] {
      if constexpr (std::is_invocable_v<Work&, Job&>) {
        return asResult(work(job));
      } else {
        return asResult(work());
      }
    });
  }

  void enqueue(std::function<void(Job&)> job);
  void loop(const std::stop_token& stop);
  void runNext(std::unique_lock<std::mutex>& lock);
  void runWithoutThread();
  void goOn();

  Priority priority_;
  ResultGate gate_;
  QTimer pause_;
  std::function<void()> deferred_;
  std::size_t undelivered_ = 0;
  bool succeeded_ = false;
  mutable std::mutex mutex_;  // for the three below; those above belong to the GUI thread
  std::condition_variable_any changed_;
  std::deque<std::function<void(Job&)>> queue_;
  std::optional<Job> running_;
  std::jthread thread_;  // started for the first job
};

}  // namespace rl::ui
