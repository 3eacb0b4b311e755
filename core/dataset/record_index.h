#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/base/ids.h"
#include "core/base/record_set.h"
#include "core/container/container.h"

namespace rl {

/// Chunks are the unit of parallel work and of the catalog.
struct IndexChunk : RecordList {
  std::size_t shard = 0;
};

struct RecordPlace {
  std::size_t shard = 0;
  RecordKey key;
  std::uint32_t checksum = 0;
};

/// Where each record lies. Copies share their chunks, so a snapshot of a growing index is cheap.
class RecordIndex {
 public:
  /// Chunks must come in the order of their shards and keys, and not be empty.
  void append(std::shared_ptr<const IndexChunk> chunk);

  std::uint32_t size() const { return firsts_.back().value; }
  RecordPlace place(RecordId id) const;

  std::size_t chunkCount() const { return chunks_.size(); }
  const IndexChunk& chunk(std::size_t index) const { return *chunks_[index]; }
  RecordSet::Run recordsOfChunk(std::size_t index) const { return {firsts_[index], firsts_[index + 1]}; }
  std::size_t chunkOf(RecordId id) const;

  RecordSet::Run recordsOfShard(std::size_t shard) const;
  /// The last record of a shard that starts at or before `key`.
  std::optional<RecordId> recordAt(std::size_t shard, RecordKey key) const;

 private:
  std::vector<std::shared_ptr<const IndexChunk>> chunks_;
  std::vector<RecordId> firsts_ = {RecordId(0)};  // of each chunk, and then the total
};

}  // namespace rl
