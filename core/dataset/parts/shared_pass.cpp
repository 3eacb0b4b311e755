#include "core/dataset/parts/shared_pass.h"

namespace rl {

Division* divisionOf(const RecordSource& source) {
  Division* division = source.dataset().options.division.get();
  const bool isReader = division && division->role() == Division::Role::Reader;
  return isReader && source.revisionOf({RecordId(0), RecordId(source.dataset().index.size())}) != 0 ? nullptr
                                                                                                    : division;
}

ChunkRound::ChunkRound(const RecordSource& source, const Pass& pass, std::string_view name, const std::string& ownTerms)
    : Round{.work = name} {
  const RecordIndex& index = source.dataset().index;
  for (std::size_t chunk = 0; chunk < index.chunkCount(); ++chunk) {
    if (!pass.reaches(index, chunk)) continue;
    chunks.push_back(chunk);
    weights.push_back(index.chunk(chunk).bytes);
  }
  terms = packed(ownTerms, source.identity(), chunks, pass.only ? std::optional(*pass.only) : std::nullopt);
}

Result<> ChunkRound::forEachUnit(const RecordSource& source, Pass pass, std::size_t first, std::size_t end, Job& job,
                                 const std::function<Result<>(std::size_t, ChunkRecords&)>& visit) const {
  const auto own = std::span(chunks).subspan(first, end - first);
  pass.wanted = [&](std::size_t chunk) { return std::ranges::binary_search(own, chunk); };
  return forEachChunk(source, pass, job, [&](ChunkRecords& records) {
    return visit(static_cast<std::size_t>(std::ranges::lower_bound(own, records.chunk) - own.begin()), records);
  });
}

Result<bool> shareChunks(const RecordSource& source, const Pass& pass, const SharedPass& shared, Job& job) {
  Division* division = divisionOf(source);
  if (!division) return false;
  ChunkRound round(source, pass, shared.work, shared.terms);
  round.onlySkims = true;
  round.make = [&](std::size_t first, std::size_t end) {
    std::vector<std::string> results(end - first);
    const auto makeChunk = [&](std::size_t i, ChunkRecords& records) -> Result<> {
      RL_ASSIGN(results[i], shared.make(records));
      return {};
    };
    return round.forEachUnit(source, pass, first, end, job, makeChunk).map([&] { return std::move(results); });
  };
  round.take = [&](std::size_t unit, std::string_view result) { return shared.take(round.chunks[unit], result); };
  return division->share(source.dataset(), round, job);
}

}  // namespace rl
