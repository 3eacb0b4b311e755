#include "core/dataset/catalog.h"

namespace rl {

Result<CatalogPtr> buildCatalog(std::shared_ptr<const RecordSource> source, const Catalog* earlier, Job& job) {
  const RecordIndex& index = source->dataset().index;
  auto catalog = std::make_shared<Catalog>();
  if (earlier && earlier->source->sameOrigin(*source)) catalog->chunks = earlier->chunks;
  catalog->chunks.resize(index.chunkCount());

  const auto isStale = [&](std::size_t chunk) {
    return !catalog->chunks[chunk] ||
           catalog->chunks[chunk]->revision != source->revisionOf(index.recordsOfChunk(chunk));
  };
  const Schema& schema = *source->schema();
  RL_TRY(
      forEachChunk(*source, job, "Reading labels", isStale, [&](RecordReader& reader, std::size_t chunk) -> Result<> {
        const RecordSet::Run records = index.recordsOfChunk(chunk);
        CatalogChunkBuilder builder;
        builder.begin(records.first, index.chunk(chunk).shard);
        for (RecordId id = records.first; id < records.end; ++id) builder.add(reader.read(id, Payloads::Trust), schema);
        auto built = std::make_shared<CatalogChunk>(builder.chunk());  // a copy has no spare capacity
        built->revision = source->revisionOf(records);
        catalog->chunks[chunk] = std::move(built);
        return {};
      }));
  catalog->source = std::move(source);
  return catalog;
}

}  // namespace rl
