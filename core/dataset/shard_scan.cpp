#include "core/dataset/shard_scan.h"

#include "core/dataset/shard_cache.h"
#include "core/record/framing.h"

namespace rl {
namespace {

constexpr std::size_t kFirstChunkRecords = 128;  // a screenful, to be shown at once
constexpr std::size_t kChunkRecords = 4096;
constexpr std::uint64_t kChunkBytes = 32 << 20;

template <typename Pack, typename Chunks, typename Bytes>
void indexFields(Pack& pack, Chunks& chunks, Bytes& checkpoints) {
  pack.each(chunks, [&](auto& chunk) {
    pack(chunk.offsets);
    pack(chunk.checksums);
    pack(chunk.end);
  });
  pack(checkpoints);
}

}  // namespace

std::vector<ByteOffset> proposeStarts(const Shard& shard, std::uint64_t stretchBytes) {
  constexpr std::size_t kSearched = 1 << 20;
  std::vector<ByteOffset> starts{shard.start};
  if (shard.source->compression() != Compression::None) return starts;
  const std::string_view bytes = shard.source->file().bytes();
  for (std::uint64_t from = shard.start.value + stretchBytes; from + stretchBytes / 2 < bytes.size();
       from += stretchBytes) {
    const std::string_view near = bytes.substr(from, std::min<std::uint64_t>(kSearched, stretchBytes));
    const std::string_view upperHalfOfLength("\0\0\0\0", 4);
    std::size_t at = near.find(upperHalfOfLength, 4);
    while (at != std::string_view::npos && !parseHeader(near.substr(at - 4))) at = near.find(upperHalfOfLength, at + 1);
    if (at != std::string_view::npos) starts.emplace_back(from + at - 4);
  }
  return starts;
}

Result<ScannedStretch> scanStretch(const Dataset& dataset, std::size_t shard, std::span<const ByteOffset> starts,
                                   Payloads payloads, Job& job, const std::function<Result<>(IndexChunk)>& take) {
  const ByteSource& source = *dataset.shards[shard].source;
  RecordScanner scanner(source, starts.front(), payloads, job);
  ScannedStretch stretch;
  IndexChunk chunk{shard};
  std::size_t capacity = starts.front() == dataset.shards[shard].start ? kFirstChunkRecords : kChunkRecords;
  std::uint64_t reported = source.compression() == Compression::None ? starts.front().value : 0;
  auto next = starts.begin() + 1;
  bool arrived = false;
  while (const auto record = arrived ? std::nullopt : scanner.next()) {
    chunk.offsets.push_back(record->offset);
    chunk.checksums.push_back(record->storedChecksum);
    chunk.end = record->offset + record->length + kFramingBytes;
    if (record->payloadFails)
      stretch.damage.push_back({Damage::Kind::Corrupt, record->offset, record->length + kFramingBytes});
    if (!checkRecordSize(record->length))
      stretch.damage.push_back({Damage::Kind::TooLarge, record->offset, record->length + kFramingBytes});
    while (next != starts.end() && *next < chunk.end) ++next;
    arrived = next != starts.end() && *next == chunk.end;
    if (chunk.offsets.size() < capacity && chunk.bytes() < kChunkBytes) continue;
    if (payloads == Payloads::Check) source.file().release(chunk.offsets.front().value, chunk.bytes());
    RL_TRY(take(std::exchange(chunk, {shard})));
    capacity = kChunkRecords;
    job.advance(scanner.storedBytesPassed() - std::exchange(reported, scanner.storedBytesPassed()));
  }
  if (job.stopRequested()) return cancelled();
  job.advance((arrived ? next->value : source.file().bytes().size()) -
              std::min<std::uint64_t>(reported, source.file().bytes().size()));
  if (!chunk.offsets.empty()) RL_TRY(take(std::move(chunk)));
  std::ranges::move(scanner.takeDamage(), std::back_inserter(stretch.damage));
  stretch.startsPassed = static_cast<std::size_t>((arrived ? next : starts.end()) - starts.begin() - 1);
  return stretch;
}

std::optional<std::vector<IndexChunk>> loadCachedIndex(const Dataset& dataset, std::size_t shard) {
  std::vector<IndexChunk> chunks;
  std::string checkpoints;
  if (!ShardCacheEntry(dataset, shard, "index").load([&](auto& pack) { indexFields(pack, chunks, checkpoints); }) ||
      !dataset.shards[shard].source->restoreCheckpoints(checkpoints))
    return std::nullopt;
  for (IndexChunk& chunk : chunks) chunk.shard = shard;
  return chunks;
}

void cacheIndex(const Dataset& dataset, std::size_t shard) {
  ShardCacheEntry(dataset, shard, "index").store([&](auto& pack) {
    std::vector<IndexChunk> chunks;
    const RecordIndex& index = dataset.index;
    for (auto [id, end] = index.recordsOfShard(shard); id < end; id = index.recordsOfChunk(index.chunkOf(id)).end)
      chunks.push_back(index.chunk(index.chunkOf(id)));
    const std::string checkpoints = dataset.shards[shard].source->saveCheckpoints();
    indexFields(pack, chunks, checkpoints);
  });
}

}  // namespace rl
