#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/base/job.h"
#include "core/io/byte_source.h"
#include "core/record/recovery.h"

namespace rl {

/// A stretch of a file that holds no usable record.
struct Damage {
  enum class Kind { Corrupt, Truncated, TooLarge };

  Kind kind = Kind::Corrupt;
  ByteOffset offset;
  std::uint64_t bytesLost = 0;
  std::string message;
};

struct ScannedRecord {
  ByteOffset offset;
  std::uint64_t length = 0;
  std::uint32_t storedChecksum = 0;
  bool payloadFails = false;  ///< only ever set by a scanner that checks payloads
};

enum class Payloads { Trust, Check };

/// Walks the records of one file in order, and steps over damage instead of stopping at it.
class RecordScanner {
 public:
  RecordScanner(const ByteSource& source, ByteOffset start, Payloads payloads, const Job& job);

  /// The next record whose length holds and fits the file. Nothing at the end, or once the job is stopped.
  std::optional<ScannedRecord> next();

  /// The damage passed since the last call, in file order.
  std::vector<Damage> takeDamage() { return std::exchange(damage_, {}); }

  std::uint64_t storedBytesPassed() const { return reader_->storedBytesPassed(); }

 private:
  std::optional<ScannedRecord> readBody(std::uint64_t length);
  void recover();
  void endAt(std::string_view where, std::string_view consequence);
  void end();
  std::uint64_t bytesLeft();

  const ByteSource& source_;
  std::unique_ptr<ByteReader> reader_;
  ByteOffset position_;
  Payloads payloads_;
  const Job& job_;
  std::optional<RecordFinder> finder_;
  std::optional<ScannedRecord> previous_;
  std::vector<Damage> damage_;
  bool cut_ = false;
  bool ended_ = false;
};

}  // namespace rl
