#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/base/ids.h"
#include "core/base/job.h"
#include "core/storage/byte_source.h"

namespace rl {

/// Finds where whole records resume after damage.
///
/// Searching a file takes linear time even if it is full of headers that lie: a long candidate's checksum is derived
/// from a table of prefix checksums, built once, instead of being computed anew for each.
class RecordFinder {
 public:
  explicit RecordFinder(const ByteSource& source);

  /// The first record that starts in [from, before) and whose two checksums hold.
  /// `from` must not decrease between calls.
  Result<std::optional<ByteOffset>> findFrom(ByteOffset from, ByteOffset before, const Job& job);

  /// Whether the payload of `length` bytes after the header at `record` is there and matches its checksum.
  Result<bool> payloadHolds(ByteOffset record, std::uint64_t length);

 private:
  Result<std::optional<std::uint32_t>> checksumUpTo(ByteOffset end, ByteReader& reader);

  const ByteSource& source_;
  // One reader for each moving place, since a compressed file punishes jumps.
  std::unique_ptr<ByteReader> searchReader_;
  std::unique_ptr<ByteReader> startReader_;
  std::unique_ptr<ByteReader> endReader_;
  ByteOffset tableStart_;
  std::vector<std::uint32_t> prefixChecksums_;  // of the first 0, 1, 2… blocks from tableStart_
};

}  // namespace rl
