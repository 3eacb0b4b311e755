#pragma once

#include "core/base/packer.h"
#include "core/dataset/parts/division.h"
#include "core/dataset/pass.h"

/// Passes whose chunks other processes read, if the dataset was opened with a Division.
namespace rl {

/// Null unless work on these records is shared. A reader is not asked again after every edit.
Division* divisionOf(const RecordSource& source);

struct SharedPass {
  std::string_view work;  ///< as in Round
  std::string terms;      ///< the same, but for the edits and the records that the pass reads
  std::function<Result<std::string>(ChunkRecords&)> make;
  std::function<Result<>(std::size_t chunk, std::string_view result)> take;
};

/// False if the caller is to make the pass itself.
Result<bool> shareChunks(const RecordSource& source, const Pass& pass, const SharedPass& shared, Job& job);

/// mapChunks(), for a `Part` that can be packed.
template <typename Part, typename Fill>
Result<std::vector<Part>> mapSharedChunks(const RecordSource& source, const Pass& pass, std::string_view work,
                                          std::string terms, Job& job, Fill fill) {
  std::vector<Part> parts(source.dataset().index.chunkCount());
  const auto make = [&](ChunkRecords& records) {
    Part part;
    fill(records, part);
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

}  // namespace rl
