#include "core/dataset/catalog.h"

namespace rl {
std::shared_ptr<const CatalogChunk> upToDateChunk(const RecordSource& source, const Catalog* cached,
                                                  std::size_t index) {
  if (!cached || !cached->source->sameOrigin(source)) return nullptr;
  const auto& chunk = cached->chunks[index];
  return chunk->revision == source.revisionOf(source.dataset().index.recordsOfChunk(index)) ? chunk : nullptr;
}

Result<> scanCatalog(const RecordSource& source, const Catalog* cached, Job& job,
                     const std::function<void(std::size_t, const CatalogChunk&)>& visit) {
  const RecordIndex& index = source.dataset().index;
  std::vector<bool> stale(index.chunkCount(), true);
  for (std::size_t i = 0; i < stale.size(); ++i) {
    if (const auto chunk = upToDateChunk(source, cached, i)) {
      visit(i, *chunk);
      stale[i] = false;
    }
  }
  const Schema& schema = *source.schema();
  const auto isStale = [&](std::size_t chunk) -> bool { return stale[chunk]; };
  return forEachChunk(source, job, "Reading labels", isStale, [&](RecordReader& reader, std::size_t chunk) -> Result<> {
    const RecordSet::Run records = index.recordsOfChunk(chunk);
    CatalogChunkBuilder builder;
    builder.begin(records.first, index.chunk(chunk).shard);
    for (RecordId id = records.first; id < records.end; ++id) builder.add(reader.read(id, Payloads::Trust), schema);
    visit(chunk, builder.chunk());
    return {};
  });
}

Result<CatalogPtr> buildCatalog(std::shared_ptr<const RecordSource> source, const Catalog* earlier, Job& job) {
  const RecordIndex& index = source->dataset().index;
  auto catalog = std::make_shared<Catalog>();
  catalog->chunks.resize(index.chunkCount());
  RL_TRY(scanCatalog(*source, earlier, job, [&](std::size_t i, const CatalogChunk& chunk) {
    if ((catalog->chunks[i] = upToDateChunk(*source, earlier, i))) return;
    auto kept = std::make_shared<CatalogChunk>(chunk);  // a copy has no spare capacity
    kept->revision = source->revisionOf(index.recordsOfChunk(i));
    catalog->chunks[i] = std::move(kept);
  }));
  catalog->source = std::move(source);
  return catalog;
}

Result<RecordSet> findDropped(const RecordSource& source, const Catalog* cached, Job& job) {
  const RecordIndex& index = source.dataset().index;
  if (source.revisionOf({RecordId(0), RecordId(index.size())}) == 0) return RecordSet();
  std::vector<std::vector<RecordId>> byChunk(index.chunkCount());
  RL_TRY(scanCatalog(source, cached, job, [&](std::size_t i, const CatalogChunk& chunk) {
    for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
      if (chunk.rows[row].dropped) byChunk[i].push_back(chunk.first + row);
    }
  }));
  RecordSet dropped;
  for (const std::vector<RecordId>& ids : byChunk) {
    for (const RecordId id : ids) dropped.insert(id);
  }
  return dropped;
}

}  // namespace rl
