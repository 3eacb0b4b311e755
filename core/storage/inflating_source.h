#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "core/storage/byte_source.h"

namespace rl {

/// Random access to a GZIP or ZLIB file of one or more members, with no temporary copy.
///
/// Whichever reader first passes a stretch of the file leaves checkpoints behind, from which later readers resume.
/// A checkpoint holds deflate's 32 KiB window, so one every 4 MiB keeps them under 1% of the uncompressed size.
class InflatingSource final : public ByteSource {
 public:
  static constexpr std::uint64_t kCheckpointSpacing = 4 << 20;

  InflatingSource(StoredFilePtr file, Compression compression, std::size_t inflateBuffer);

  Compression compression() const override { return compression_; }
  std::unique_ptr<ByteReader> reader() const override;
  std::optional<std::uint64_t> size() const override;
  std::vector<StreamFault> faults() const override;
  std::string saveCheckpoints() const override;
  bool restoreCheckpoints(std::string_view saved) const override;

  /// The memory that the checkpoints take.
  std::size_t checkpointBytes() const;

 private:
  class Reader;

  /// The boundary between two deflate blocks.
  struct Checkpoint {
    std::uint64_t inflated = 0;
    std::uint64_t stored = 0;
    int unusedBits = 0;  ///< of the byte before `stored`
    std::uint64_t memberStart = 0;
    unsigned long memberChecksum = 0;  ///< of the member's bytes so far
    std::string window;
  };

  const Checkpoint* checkpointBefore(std::uint64_t inflated) const;
  bool wantsCheckpointAt(std::uint64_t inflated) const;
  void add(Checkpoint checkpoint) const;
  void add(StreamFault fault) const;
  void setSize(std::uint64_t size) const;

  Compression compression_;
  std::size_t inflateBuffer_;
  mutable std::mutex mutex_;
  mutable std::deque<Checkpoint> checkpoints_;  // only grows, so pointers into it stay valid
  mutable std::vector<StreamFault> faults_;
  mutable std::optional<std::uint64_t> size_;
};

}  // namespace rl
