#include "core/dataset/record_index.h"

#include <algorithm>

namespace rl {

void RecordIndex::append(std::shared_ptr<const IndexChunk> chunk) {
  firsts_.push_back(firsts_.back() + chunk->keys.size());
  chunks_.push_back(std::move(chunk));
}

std::size_t RecordIndex::chunkOf(RecordId id) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(firsts_, id) - firsts_.begin() - 1);
}

RecordPlace RecordIndex::place(RecordId id) const {
  const std::size_t index = chunkOf(id);
  const IndexChunk& found = chunk(index);
  return {found.shard, found.keys[id - firsts_[index]], found.checksums[id - firsts_[index]]};
}

RecordSet::Run RecordIndex::recordsOfShard(std::size_t shard) const {
  const auto range = std::ranges::equal_range(chunks_, shard, {}, [](const auto& each) { return each->shard; });
  return {firsts_.begin()[range.begin() - chunks_.begin()], firsts_.begin()[range.end() - chunks_.begin()]};
}

std::optional<RecordId> RecordIndex::recordAt(std::size_t shard, RecordKey key) const {
  const auto after = std::ranges::upper_bound(
      chunks_, std::pair(shard, key), {}, [](const auto& each) { return std::pair(each->shard, each->keys.front()); });
  if (after == chunks_.begin() || after[-1]->shard != shard) return std::nullopt;
  const std::vector<RecordKey>& keys = after[-1]->keys;
  return firsts_.begin()[after - chunks_.begin() - 1] + (std::ranges::upper_bound(keys, key) - keys.begin() - 1);
}

}  // namespace rl
