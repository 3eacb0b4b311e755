#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/base/job.h"
#include "core/container/container.h"
#include "core/container/tfrecord/recovery.h"
#include "core/storage/byte_source.h"

namespace rl {

struct ScannedRecord {
  ByteOffset offset;
  std::uint64_t length = 0;
  std::uint32_t storedChecksum = 0;
  bool payloadFails = false;  ///< only ever set by a scanner that checks payloads
};

/// Walks the records of one file in order, and steps over damage instead of stopping at it.
class RecordScanner {
 public:
  RecordScanner(const ByteSource& source, ByteOffset start, Payloads payloads, const Job& job);

  /// The next record whose length holds and fits the file. Nothing at the end, or once status() is a failure.
  std::optional<ScannedRecord> next();

  /// Fails if a read did, or the job was stopped.
  const Result<>& status() const { return status_; }
  /// The damage passed since the last call, in file order.
  std::vector<Damage> takeDamage() { return std::exchange(damage_, {}); }

  std::uint64_t storedBytesPassed() const { return reader_->storedBytesPassed(); }

 private:
  /// Moves past one record, which it leaves in `previous_`, or past damage.
  Result<> step();
  Result<std::optional<ScannedRecord>> readBody(std::uint64_t length);
  Result<> recover();
  Result<> endAt(std::string_view where, std::string_view consequence);
  void end();
  Result<std::uint64_t> bytesLeft();
  void note(Damage::Kind kind, ByteOffset offset, std::uint64_t lost, std::string message);

  const ByteSource& source_;
  std::unique_ptr<ByteReader> reader_;
  ByteOffset position_;
  Payloads payloads_;
  const Job& job_;
  std::optional<RecordFinder> finder_;
  std::optional<ScannedRecord> previous_;
  std::vector<Damage> damage_;
  Result<> status_;
  bool cut_ = false;
  bool ended_ = false;
};

}  // namespace rl
