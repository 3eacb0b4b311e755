#include "core/dataset/pass.h"

#include <ranges>

#include "core/storage/remote/transfers.h"

namespace rl {
namespace {

/// Shows `visit` each stretch of a file that holds records of a chunk which a pass reads.
void forEachExtent(const Dataset& dataset, const Pass& pass, std::size_t chunk,
                   const std::function<void(const StoredFile&, std::uint64_t offset, std::uint64_t size)>& visit) {
  const IndexChunk& list = dataset.index.chunk(chunk);
  const Container& container = *dataset.shards[list.shard].container;
  const RecordSet::Run all = dataset.index.recordsOfChunk(chunk);
  const RecordSet wanted = pass.only ? RecordSet(all).within(*pass.only) : RecordSet(all);
  for (const auto [first, end] : wanted.runs()) {
    const auto [offset, size] = container.extentOf(list, first - all.first, end - all.first);
    visit(container.file(), offset, size);
  }
}

/// Fetches a remote chunk at once, when its first record is read. A pass that finds all its results in the cache reads
/// none, and so neither fetches nor asks.
class ChunkFetcher {
 public:
  ChunkFetcher(const Dataset& dataset, const Pass& pass, const std::vector<std::vector<std::size_t>>& tasks, Job& job)
      : dataset_(dataset), pass_(pass), tasks_(tasks), job_(job) {}

  void fetch(std::size_t chunk) {
    std::call_once(asked_, [&] {
      std::uint64_t bytes = 0;
      const auto add = [&](const StoredFile& file, auto offset, auto size) {
        bytes += file.bytesToFetch(offset, size);
      };
      for (const std::size_t each : tasks_ | std::views::join) forEachExtent(dataset_, pass_, each, add);
      if (!awaitLeaveToFetch(bytes, job_)) job_.requestStop();
    });
    if (!job_.stopRequested()) forEachExtent(dataset_, pass_, chunk, &StoredFile::expect);
  }

 private:
  const Dataset& dataset_;
  const Pass& pass_;
  const std::vector<std::vector<std::size_t>>& tasks_;
  Job& job_;
  std::once_flag asked_;
};

}  // namespace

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
    if (!pass.reaches(index, chunk)) continue;
    if (inTask >= kTaskBytes) {
      tasks.emplace_back();
      inTask = 0;
    }
    tasks.back().push_back(chunk);
    inTask += index.chunk(chunk).bytes;
    total += index.chunk(chunk).bytes;
  }
  job.beginStage(pass.stage, total);
  const FailureWatch reads;
  ChunkFetcher fetcher(source.dataset(), pass, tasks, job);
  const Result<> outcome = runInParallel(job, tasks.size(), [&](std::size_t task) -> Result<> {
    const auto reader = source.reader();
    for (const std::size_t chunk : tasks[task]) {
      ChunkRecords records(source, pass, *reader, chunk, job);
      if (source.dataset().isRemote()) reader->beforeNextRead([&fetcher, chunk] { fetcher.fetch(chunk); });
      const Result<> visited = visit(records);
      RL_TRY(records.status());
      RL_TRY(visited);
      source.dataset().shards[records.shard].container->release(index.chunk(chunk));
      job.advance(index.chunk(chunk).bytes);
    }
    return {};
  });
  RL_TRY(source.dataset().checkUnchanged());
  RL_TRY(reads.status());
  return outcome;
}

}  // namespace rl
