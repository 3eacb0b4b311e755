#include "core/dataset/record_source.h"

#include "core/base/limits.h"

namespace rl {

ImageFolder imageFolderOf(const Dataset& dataset, const Record& record) {
  ImageFolder folder = dataset.imageFolder(record.place.shard);
  folder.former = record.formerImageName;
  return folder;
}

Record& RecordReader::read(RecordId id, Payloads payloads) {
  const RecordIndex& index = dataset_.index;
  if (const auto run = index.recordsOfChunk(chunk_); id < run.first || id >= run.end) chunk_ = index.chunkOf(id);
  const IndexChunk& chunk = index.chunk(chunk_);
  const std::size_t row = id - index.recordsOfChunk(chunk_).first;
  record_.id = id;
  record_.place = {chunk.shard, chunk.offsets[row], chunk.checksums[row]};
  record_.dropped = false;
  record_.refusal.clear();
  record_.damage.clear();
  record_.tooLarge = false;
  record_.formerImageName.path.clear();
  record_.removedByFixes.clear();
  record_.frame = {};
  const auto endOf = [&](std::size_t each) {
    return each + 1 < chunk.offsets.size() ? chunk.offsets[each + 1] : chunk.end;
  };
  const ByteSource& source = *dataset_.shards[chunk.shard].source;
  if (!bytes_ || shard_ != chunk.shard) {
    shard_ = chunk.shard;
    bytes_ = source.reader();
  }
  // A large record is wanted from the disk in one piece; a small one's successor from memory, while this one is parsed.
  if (!source.file().isReadSparsely()) {
    if (row + 1 < chunk.offsets.size()) bytes_->expect(endOf(row), endOf(row + 1) - endOf(row));
  } else if (payloads == Payloads::Check && endOf(row) - chunk.offsets[row] <= limits::kRecordBytes) {
    bytes_->expect(chunk.offsets[row], endOf(row) - chunk.offsets[row]);
  }
  if (const auto frame = readStored(source, payloads)) {
    record_.frame = *frame;
  } else {
    record_.damage = frame.error().message;
    record_.tooLarge = parseHeader(bytes_->read(record_.place.offset, kHeaderBytes)) > limits::kRecordBytes;
  }
  record_.example.parse(record_.damage.empty() ? record_.frame.payload() : std::string_view());
  applyEdits(record_);
  return record_;
}

Result<Frame> RecordReader::readStored(const ByteSource& source, Payloads payloads) {
  Result<Frame> frame = readFrame(*bytes_, record_.place.offset);
  if (frame && frame->storedChecksum() != record_.place.checksum)
    frame = fail("it is no longer the record that was here");
  if (frame && payloads == Payloads::Check && !frame->checksumHolds()) frame = fail("the payload fails its checksum");
  if (!frame && !source.file().checkUnchanged()) return fail("the file changed while it was open");
  return frame;
}

RecordContext RecordSource::contextOf(const Record& record) const {
  const std::size_t shard = record.place.shard;
  return {record.example, layout(), schema()->labelMaps.forShard(shard), imageFolderOf(*dataset_, record)};
}

Result<> forEachChunk(const RecordSource& source, Job& job, std::string stage,
                      const std::function<bool(std::size_t)>& wanted,
                      const std::function<Result<>(RecordReader&, std::size_t)>& visit) {
  constexpr std::uint64_t kTaskBytes = 16 << 20;
  const RecordIndex& index = source.dataset().index;
  std::vector<std::vector<std::size_t>> tasks;
  std::uint64_t total = 0;
  std::uint64_t inTask = kTaskBytes;
  for (std::size_t chunk = 0; chunk < index.chunkCount(); ++chunk) {
    if (wanted && !wanted(chunk)) continue;
    if (inTask >= kTaskBytes) {
      tasks.emplace_back();
      inTask = 0;
    }
    tasks.back().push_back(chunk);
    inTask += index.chunk(chunk).bytes();
    total += index.chunk(chunk).bytes();
  }
  job.beginStage(std::move(stage), total);
  const Result<> outcome = runInParallel(job, tasks.size(), [&](std::size_t task) -> Result<> {
    const auto reader = source.reader();
    for (const std::size_t chunk : tasks[task]) {
      if (job.stopRequested()) return cancelled();
      RL_TRY(visit(*reader, chunk));
      const IndexChunk& done = index.chunk(chunk);
      source.dataset().shards[done.shard].source->file().release(done.offsets.front().value, done.bytes());
      job.advance(done.bytes());
    }
    return {};
  });
  RL_TRY(source.dataset().checkUnchanged());
  return outcome;
}

}  // namespace rl
