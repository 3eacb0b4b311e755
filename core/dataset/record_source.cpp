#include "core/dataset/record_source.h"

namespace rl {

ImageFolder imageFolderOf(const Dataset& dataset, const Record& record) {
  ImageFolder folder = dataset.imageFolder(record.place.shard);
  folder.former = record.formerImageName;
  return folder;
}

Record& RecordReader::read(RecordId id, Payloads payloads) {
  if (prepare_) std::exchange(prepare_, nullptr)();
  const RecordIndex& index = dataset_.index;
  if (const auto run = index.recordsOfChunk(chunk_); id < run.first || id >= run.end) chunk_ = index.chunkOf(id);
  const IndexChunk& chunk = index.chunk(chunk_);
  const std::size_t row = id - index.recordsOfChunk(chunk_).first;
  record_.id = id;
  record_.place = {chunk.shard, chunk.keys[row], chunk.checksums[row]};
  record_.dropped = false;
  record_.movedTo.clear();
  record_.refusal.clear();
  record_.damage.clear();
  record_.tooLarge = false;
  record_.formerImageName.path.clear();
  record_.removedByFixes.clear();
  record_.objectIds = {};
  if (!stored_ || shard_ != chunk.shard) {
    shard_ = chunk.shard;
    stored_ = dataset_.shards[shard_].container->reader();
  }
  const Result<StoredRecord> stored = stored_->read(chunk, row, payloads);
  if (!stored) noteFailure(stored.error());
  record_.stored = stored.value_or(StoredRecord());
  record_.example.parse(record_.stored.payload);
  applyEdits(record_);
  return record_;
}

Result<> RecordReader::confirm() {
  std::string scratch;
  RL_TRY(status_);
  RL_TRY(dataset_.shards[shard_].container->file().read(0, 0, scratch));
  return {};
}

void RecordReader::noteFailure(const Error& error) {
  // A record that seems damaged may only have been written over.
  const Result<> whole =
      isFaultOfRecord(error) ? dataset_.shards[shard_].container->file().checkUnchanged() : Failure(error);
  const bool changed = !whole && whole.error().code == ErrorCode::SourceChanged;
  record_.damage = changed ? "the file changed while it was open" : error.cause;
  record_.tooLarge = whole && error.code == ErrorCode::PastLimit;
  if (status_) status_ = whole;
}

std::vector<ObjectSet> RecordSource::objectSetsOf(const Record& record) const {
  const RecordLabelMaps maps = schema()->labelMaps.forShard(record.place.shard);
  return {readLabelledObjects(record.example, layoutOf(record), maps, record.objectIds)};
}

RecordContext RecordSource::contextOf(const Record& record) const {
  const RecordLabelMaps maps = schema()->labelMaps.forShard(record.place.shard);
  return {record.example, layoutOf(record), maps, imageFolderOf(*dataset_, record)};
}

}  // namespace rl
