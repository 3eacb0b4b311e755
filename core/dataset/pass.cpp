#include "core/dataset/pass.h"

namespace rl {

ChunkRecords::ChunkRecords(const RecordSource& source, const Pass& pass, RecordReader& reader, std::size_t chunk,
                           const Job& job)
    : chunk(chunk),
      shard(source.dataset().index.chunk(chunk).shard),
      layout(source.schema()->layouts.forShard(shard)),
      reader(reader),
      pass_(pass),
      job_(job),
      rest_(source.dataset().index.recordsOfChunk(chunk)) {}

Record* ChunkRecords::next() {
  while (rest_.first < rest_.end && !job_.stopRequested()) {
    const RecordId id = std::exchange(rest_.first, rest_.first + 1);
    if (pass_.only && !pass_.only->contains(id)) continue;
    Record& record = reader.read(id, pass_.payloads);
    if (!reader.status()) break;
    if (record.dropped && pass_.records != Pass::Records::All) continue;
    if (record.damage.empty() || pass_.records != Pass::Records::Sound) return &record;
  }
  return nullptr;
}

Result<> forEachChunk(const RecordSource& source, const Pass& pass, Job& job,
                      const std::function<Result<>(ChunkRecords&)>& visit) {
  constexpr std::uint64_t kTaskBytes = 16 << 20;
  const RecordIndex& index = source.dataset().index;
  std::vector<std::vector<std::size_t>> tasks;
  std::uint64_t total = 0;
  std::uint64_t inTask = kTaskBytes;
  for (std::size_t chunk = 0; chunk < index.chunkCount(); ++chunk) {
    if (pass.only && !pass.only->intersects(index.recordsOfChunk(chunk))) continue;
    if (pass.wanted && !pass.wanted(chunk)) continue;
    if (inTask >= kTaskBytes) {
      tasks.emplace_back();
      inTask = 0;
    }
    tasks.back().push_back(chunk);
    inTask += index.chunk(chunk).bytes;
    total += index.chunk(chunk).bytes;
  }
  job.beginStage(pass.stage, total);
  const Result<> outcome = runInParallel(job, tasks.size(), [&](std::size_t task) -> Result<> {
    const auto reader = source.reader();
    for (const std::size_t chunk : tasks[task]) {
      ChunkRecords records(source, pass, *reader, chunk, job);
      const Result<> visited = visit(records);
      RL_TRY(records.status());
      RL_TRY(visited);
      source.dataset().shards[records.shard].container->release(index.chunk(chunk));
      job.advance(index.chunk(chunk).bytes);
    }
    return {};
  });
  RL_TRY(source.dataset().checkUnchanged());
  return outcome;
}

}  // namespace rl
