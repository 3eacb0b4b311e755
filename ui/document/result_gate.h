#pragma once

#include <cstdint>
#include <utility>

#include <QObject>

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

}  // namespace rl::ui
