#pragma once

#include "core/base/packer.h"
#include "core/dataset/parts/division.h"
#include "core/dataset/pass.h"

/// Passes whose chunks other processes read, if the dataset was opened with a Division.
namespace rl {

/// Null unless work on these records is shared. A reader is not asked again after every edit.
Division* divisionOf(const RecordSource& source);

/// A round whose units are the chunks that a pass reaches. The caller adds `make` and `take`.
struct ChunkRound : Round {
  /// `ownTerms` need not cover the edits and the records that the pass reads.
  ChunkRound(const RecordSource& source, const Pass& pass, std::string_view name, const std::string& ownTerms);

  /// forEachChunk() for the units from `first` up to `end`, which `visit` gets counted from `first`.
  Result<> forEachUnit(const RecordSource& source, Pass pass, std::size_t first, std::size_t end, Job& job,
                       const std::function<Result<>(std::size_t, ChunkRecords&)>& visit) const;

  std::vector<std::size_t> chunks;
};

struct SharedPass {
  std::string_view work;  ///< as in Round
  std::string terms;      ///< as for ChunkRound
  std::function<Result<std::string>(ChunkRecords&)> make;
  std::function<Result<>(std::size_t chunk, std::string_view result)> take;
};

/// For a pass that only skims. False if the caller is to make it itself.
Result<bool> shareChunks(const RecordSource& source, const Pass& pass, const SharedPass& shared, Job& job);

/// mapChunks(), for a `Part` that can be packed.
template <typename Part, typename Fill>
Result<std::vector<Part>> mapSharedChunks(const RecordSource& source, const Pass& pass, std::string_view work,
                                          std::string terms, Job& job, Fill fill) {
  std::vector<Part> parts(source.dataset().index.chunkCount());
  const auto make = [&](ChunkRecords& records) -> Result<std::string> {
    Part part;
    RL_TRY(fillPart(fill, records, part));
    return packed(part);
  };
  const auto take = [&](std::size_t chunk, std::string_view result) {
    parts[chunk] = unpacked<Part>(result);
    return Result<>();
  };
  RL_ASSIGN(const bool isShared, shareChunks(source, pass, {work, std::move(terms), make, take}, job));
  if (isShared) return parts;
  return mapChunks<Part>(source, pass, job, fill);
}

/// What `make` gives, for a value that can be packed. Of the processes of a Division, only the first works it out.
template <typename Value, typename Make>
Result<Value> workOnce(const RecordSource& source, std::string_view work, const std::string& terms, Make make) {
  Division* division = divisionOf(source);
  if (!division) return make();
  const auto makeBytes = [&]() -> Result<std::string> { return make().map(packed<Value>); };
  return division->once(source.dataset(), work, packed(terms, source.identity()), makeBytes).map(unpacked<Value>);
}

}  // namespace rl
