#include "core/storage/remote/transfers.h"

#include <condition_variable>
#include <limits>
#include <set>

namespace rl {
namespace {

constexpr std::uint64_t kUnlimited = std::numeric_limits<std::uint64_t>::max();

struct Traffic {
  std::atomic<std::uint64_t> fetched = 0;
  std::atomic<std::uint64_t> interruptions = 0;
  std::atomic<std::uint64_t> failures = 0;
  std::atomic<bool> keepsCopies = true;
};
constinit Traffic traffic;

struct Ledger {
  std::mutex mutex;
  std::condition_variable answered;
  std::uint64_t allowed = kUnlimited;  // what `fetched` may reach
  std::uint64_t refusals = 0;
  std::multiset<std::uint64_t> waiting;
  Error lastFailure;
};

Ledger& ledger() {
  static auto* const all = new Ledger;  // outlives every thread
  return *all;
}

thread_local const ByteCache* keptIn = nullptr;

}  // namespace

std::uint64_t fetchedBytes() {
  return traffic.fetched;
}

void interruptTransfers() {
  ++traffic.interruptions;
}

void keepNoFetchedCopies() {
  traffic.keepsCopies = false;
}

void askBeforeFetching(std::uint64_t bytes) {
  const std::scoped_lock lock(ledger().mutex);
  ledger().allowed = fetchedBytes() + bytes;
}

Result<> awaitLeaveToFetch(std::uint64_t bytes, const Job& job) {
  Ledger& all = ledger();
  std::unique_lock lock(all.mutex);
  const auto isAllowed = [&] { return bytes == 0 || fetchedBytes() + bytes <= all.allowed; };
  const std::uint64_t refusals = all.refusals;
  const auto place = all.waiting.insert(bytes);
  while (!isAllowed() && all.refusals == refusals && !job.stopRequested())
    all.answered.wait_for(lock, std::chrono::milliseconds(50));
  all.waiting.erase(place);
  return isAllowed() ? Result<>() : cancelled();
}

std::uint64_t bytesAwaitingLeave() {
  const std::scoped_lock lock(ledger().mutex);
  return ledger().waiting.empty() || ledger().allowed == kUnlimited ? 0 : *ledger().waiting.rbegin();
}

void answerFetching(bool mayFetch) {
  const std::scoped_lock lock(ledger().mutex);
  mayFetch ? ledger().allowed = kUnlimited : ++ledger().refusals;
  ledger().answered.notify_all();
}

FailureWatch::FailureWatch() : before_(traffic.failures) {}

Result<> FailureWatch::status() const {
  if (traffic.failures == before_) return {};
  const std::scoped_lock lock(ledger().mutex);
  return Failure(ledger().lastFailure);
}

KeptReads::KeptReads(const ByteCache* cache) : outer_(std::exchange(keptIn, cache)) {}

KeptReads::~KeptReads() {
  keptIn = outer_;
}

const ByteCache* KeptReads::current() {
  return keptIn;
}

void remote::countFetched(std::uint64_t bytes) {
  traffic.fetched += bytes;
}

std::uint64_t remote::interruptions() {
  return traffic.interruptions;
}

bool remote::keepsCopies() {
  return traffic.keepsCopies;
}

Failure remote::noteFailure(Error error) {
  if (error.code == ErrorCode::System || error.cancelled()) {
    const std::scoped_lock lock(ledger().mutex);
    ledger().lastFailure = error;
    ++traffic.failures;
  }
  return Failure(std::move(error));
}

}  // namespace rl
