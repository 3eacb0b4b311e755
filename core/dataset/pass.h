#pragma once

#include <functional>

#include "core/dataset/record_source.h"

/// The one way to read many records on a job's threads.
namespace rl {

struct Pass {
  enum class Records {
    Sound,  ///< neither dropped nor damaged
    Undropped,
    All,
  };

  std::string stage;
  Records records = Records::Sound;
  const RecordSet* only = nullptr;  ///< null for all
  Payloads payloads = Payloads::Trust;
  std::function<bool(std::size_t chunk)> wanted;  ///< null for each that holds any of `only`

  bool reaches(const RecordIndex& index, std::size_t chunk) const {
    return (!only || only->intersects(index.recordsOfChunk(chunk))) && (!wanted || wanted(chunk));
  }
};

/// The records of one chunk of the index that a pass asks for, in order.
class ChunkRecords {
 public:
  ChunkRecords(const RecordSource& source, const Pass& pass, RecordReader& reader, std::size_t chunk, const Job& job);

  /// Valid until the next call. Null at the end, or once status() is a failure.
  Record* next();
  /// Fails if a read did, or the job was stopped. Ask before storing a result anywhere but in the pass's own.
  Result<> status() const { return job_.stopRequested() ? cancelled() : reader.status(); }

  const std::size_t chunk;
  const std::size_t shard;
  const Layout& layout;
  RecordReader& reader;

 private:
  const Pass& pass_;
  const Job& job_;
  RecordSet::Run rest_;
};

/// Neighbouring chunks share a reader, so that compressed files are inflated in order. Fails if a source changed
/// meanwhile.
Result<> forEachChunk(const RecordSource& source, const Pass& pass, Job& job,
                      const std::function<Result<>(ChunkRecords&)>& visit);

template <typename Part, typename Fill>
Result<> fillPart(Fill& fill, ChunkRecords& records, Part& part) {
  if constexpr (std::is_void_v<decltype(fill(records, part))>) {
    fill(records, part);
    return {};
  } else {
    return fill(records, part);
  }
}

/// Has `fill(records, part)` make a part for each chunk, and returns the parts in order. It may return a Result.
template <typename Part, typename Fill>
Result<std::vector<Part>> mapChunks(const RecordSource& source, const Pass& pass, Job& job, Fill fill) {
  std::vector<Part> parts(source.dataset().index.chunkCount());
  RL_TRY(forEachChunk(source, pass, job,
                      [&](ChunkRecords& records) { return fillPart(fill, records, parts[records.chunk]); }));
  return parts;
}

}  // namespace rl
