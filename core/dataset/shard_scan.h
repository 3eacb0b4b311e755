#pragma once

#include <functional>

#include "core/dataset/dataset.h"
#include "core/record/scanner.h"

/// Finding the records of one file, or of a stretch of it.
namespace rl {

/// Where a large plain file might be divided among threads: its start, and places that look like those of records. One
/// may lie inside a payload that itself holds records, which the scan before it finds out by passing it.
std::vector<ByteOffset> proposeStarts(const Shard& shard, std::uint64_t stretchBytes);

struct ScannedStretch {
  std::vector<Damage> damage;    ///< a bad or huge payload has no message yet, as that needs its record number
  std::size_t startsPassed = 0;  ///< the later starts that it covered itself
};

/// Scans from `starts[0]` until it arrives exactly at a later one, or the file ends.
Result<ScannedStretch> scanStretch(const Dataset& dataset, std::size_t shard, std::span<const ByteOffset> starts,
                                   Payloads payloads, Job& job, const std::function<Result<>(IndexChunk)>& take);

/// The index of a file that had no damage, with its inflate checkpoints.
std::optional<std::vector<IndexChunk>> loadCachedIndex(const Dataset& dataset, std::size_t shard);
void cacheIndex(const Dataset& dataset, std::size_t shard);

}  // namespace rl
