#include "core/dataset/parts/shared_pass.h"

namespace rl {

Division* divisionOf(const RecordSource& source) {
  Division* division = source.dataset().options.division.get();
  const bool isReader = division && division->role() == Division::Role::Reader;
  return isReader && source.revisionOf({RecordId(0), RecordId(source.dataset().index.size())}) != 0 ? nullptr
                                                                                                    : division;
}

Result<bool> shareChunks(const RecordSource& source, const Pass& pass, const SharedPass& shared, Job& job) {
  Division* division = divisionOf(source);
  if (!division) return false;
  const RecordIndex& index = source.dataset().index;
  std::vector<std::size_t> chunks;
  Round round{.work = shared.work};
  for (std::size_t chunk = 0; chunk < index.chunkCount(); ++chunk) {
    if (!pass.reaches(index, chunk)) continue;
    chunks.push_back(chunk);
    round.weights.push_back(index.chunk(chunk).bytes);
  }
  if (chunks.empty()) return false;
  round.terms = packed(shared.terms, source.identity(), chunks, pass.only ? std::optional(*pass.only) : std::nullopt);
  round.make = [&](std::size_t first, std::size_t end) {
    const auto own = std::span(chunks).subspan(first, end - first);
    Pass part = pass;
    part.wanted = [&](std::size_t chunk) { return std::ranges::binary_search(own, chunk); };
    std::vector<std::string> results(own.size());
    const auto makeChunk = [&](ChunkRecords& records) -> Result<> {
      RL_ASSIGN(results[std::ranges::lower_bound(own, records.chunk) - own.begin()], shared.make(records));
      return {};
    };
    return forEachChunk(source, part, job, makeChunk).map([&] { return std::move(results); });
  };
  round.take = [&](std::size_t unit, std::string_view result) { return shared.take(chunks[unit], result); };
  return division->share(source.dataset(), round, job);
}

}  // namespace rl
