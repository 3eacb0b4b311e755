#pragma once

#include <mutex>

#include "core/io/manifest.h"
#include "core/storage/remote/service.h"

namespace rl {

/// Files on their way to a bucket. Whole parts are sent as they are written, but no file appears before publish(), and
/// those that never get there are given up. Files may be started from several threads.
class BucketOutput {
 public:
  /// `rest` gets the file's last part, which is all of a small one.
  std::unique_ptr<ByteSink> start(const Location& target, std::unique_ptr<ByteSink> rest);
  /// Leaves it to the server to copy `original`, when `target` is published. False if it cannot.
  bool planCopy(const Location& target, const Location& original, std::uint64_t size);
  /// False if no copy is planned there.
  bool redirectCopy(const Location& target, const Location& to);
  /// Sends that part from the file `rest`, or all of a file that was never started. The file then appears.
  Result<> publish(const Location& target, const Location& rest);

  /// Puts `files`, whose rests lie below `staging`, in place of `replaced`. The folder is marked as unfinished
  /// meanwhile, and the manifest comes last.
  Result<> fill(const Location& folder, const Location& staging, const FolderDigests& files,
                const FolderDigests& replaced);

 private:
  std::mutex mutex_;
  std::map<Location, Location> originals_;                       // of planned copies
  std::map<Location, std::unique_ptr<remote::Upload>> uploads_;  // null until a file has a whole part
};

/// Fails unless `location` is on this machine or in a bucket.
Result<> checkWritable(const Location& location);
/// With all that lies below it. It need not be there.
Result<> removeTree(const Location& location);
/// Where output waits that is bound for a bucket.
Location usualTemporaryFolder();

}  // namespace rl
