#pragma once

#include <optional>
#include <string>

#include "core/base/job.h"

/// What the rest of the program sees of the network. All of it is for the whole process, and thread-safe.
namespace rl {

/// Received so far.
std::uint64_t fetchedBytes();

/// Makes the requests that are under way fail as cancelled. Safe in a signal handler.
void interruptTransfers();

/// What lies in remote folders is remembered for some seconds. After this it is asked for again.
void forgetRemoteListings();

/// Says that each byte will be read only once, so that no temporary copy of it is worth keeping.
void keepNoFetchedCopies();

/// Fetching costs money. From now on, a job that would bring what is fetched past `bytes` waits for answerFetching().
void askBeforeFetching(std::uint64_t bytes);
/// Returns once `bytes` more may be fetched. A refusal is a cancellation.
Result<> awaitLeaveToFetch(std::uint64_t bytes, const Job& job);
/// What jobs are waiting to fetch; 0 if none is.
std::uint64_t bytesAwaitingLeave();
/// Leave holds until the next askBeforeFetching().
void answerFetching(bool mayFetch);

/// Code that only looks around takes a file that cannot be read for one that is not there. Where the network was at
/// fault that would change its result, so whoever makes a result keeps a watch.
class FailureWatch {
 public:
  FailureWatch();
  /// The latest remote read that has failed since this was made, if any has.
  Result<> status() const;

 private:
  std::uint64_t before_;
};

/// Values that outlive the process, and may be lost at any time.
class ByteCache {
 public:
  virtual ~ByteCache() = default;
  virtual std::optional<std::string> read(std::string_view key) const = 0;
  virtual void write(std::string_view key, std::string_view value) const = 0;
};

/// While it lives, what this thread reads of remote files is looked for in `cache`, and is kept there. That may be
/// null.
class KeptReads {
 public:
  explicit KeptReads(const ByteCache* cache);
  KeptReads(const KeptReads&) = delete;
  KeptReads& operator=(const KeptReads&) = delete;
  ~KeptReads();

  static const ByteCache* current();

 private:
  const ByteCache* outer_;
};

namespace remote {

void countFetched(std::uint64_t bytes);
/// Grows with each interruptTransfers().
std::uint64_t interruptions();
bool keepsCopies();
/// Tells every FailureWatch, if it is the network's fault.
Failure noteFailure(Error error);

}  // namespace remote
}  // namespace rl
