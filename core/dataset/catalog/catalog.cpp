#include "core/dataset/catalog/catalog.h"

#include <bit>

#include <nlohmann/json.hpp>

#include "core/dataset/catalog/statistics.h"
#include "core/dataset/pass.h"
#include "core/dataset/shard_cache.h"
#include "core/example/compare.h"

namespace rl {
namespace {

template <typename Pack, typename Chunk>
void catalogFields(Pack& pack, Chunk& chunk) {
  pack(chunk.rows);
  pack(chunk.ends);
  pack(chunk.filenames);
  pack(chunk.boxes.values());
  for (auto* list : {&chunk.boxClasses, &chunk.labelClasses}) {
    pack(list->narrow);
    pack(list->wide);
  }
  pack.each(chunk.classes, [&](auto& variant) {
    pack(variant.id);
    pack(variant.name);
  });
}

std::optional<ShardCacheEntry> catalogEntry(const RecordSource& source, std::size_t index) {
  const Dataset& dataset = source.dataset();
  if (!dataset.cache || source.revisionOf(dataset.index.recordsOfChunk(index)) != 0) return std::nullopt;
  return ShardCacheEntry::ofChunk(dataset, index, "catalog " + schemaKey(source, index));
}

const CatalogChunk* earlierChunk(const RecordSource& source, const Catalog* earlier, std::size_t index) {
  return earlier && earlier->source->sameOrigin(source) ? earlier->chunks[index].get() : nullptr;
}

/// Shows `visit` each chunk that `cached` lacks; as a pointer too, if it came from the dataset's cache.
Result<> readStaleChunks(
    const RecordSource& source, const Catalog* cached, Job& job,
    const std::function<void(std::size_t, const CatalogChunk&, std::shared_ptr<const CatalogChunk>)>& visit) {
  const RecordIndex& index = source.dataset().index;
  const Schema& schema = *source.schema();
  const auto isStale = [&](std::size_t chunk) { return !upToDateChunk(source, cached, chunk); };
  const Pass pass{.stage = "Reading labels", .records = Pass::Records::All, .wanted = isStale};
  return forEachChunk(source, pass, job, [&](ChunkRecords& records) -> Result<> {
    const std::size_t chunk = records.chunk;
    if (const auto loaded = loadCachedChunk(source, chunk, earlierChunk(source, cached, chunk))) {
      visit(chunk, *loaded, loaded);
      return {};
    }
    thread_local CatalogChunkBuilder builder;  // its columns would otherwise be grown, and paged in, for every chunk
    builder.begin(index.recordsOfChunk(chunk).first, records.shard);
    while (const Record* record = records.next()) builder.add(*record, schema);
    RL_TRY(records.status());
    cacheChunk(source, chunk, builder.chunk());
    visit(chunk, builder.chunk(), nullptr);
    return {};
  });
}

}  // namespace

std::string schemaKey(const RecordSource& source, std::size_t index) {
  const std::size_t shard = source.dataset().index.chunk(index).shard;
  const RecordLabelMaps maps = source.schema()->labelMaps.forShard(shard);
  const Layout& layout = source.schema()->layouts.forShard(shard);
  std::string key = fmt::format("{} {}", dumpJson(layoutToJson(layout)), maps.objects == maps.image);
  for (const LabelMap* map : {maps.objects, maps.image}) {
    if (map)
      key +=
          fmt::format(" {} {}", hashOfBytes(map->serialize()), map->classes().empty() ? 0 : map->classes().front().id);
    key += ';';
  }
  return key;
}

std::shared_ptr<const CatalogChunk> keepChunk(const RecordSource& source, std::size_t index, CatalogChunk chunk,
                                              const CatalogChunk* earlier) {
  if (earlier) {
    using Bits = std::array<std::uint32_t, 4>;
    chunk.boxes.shareWith(earlier->boxes,
                          [](Box a, Box b) { return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b); });
  }
  chunk.revision = source.revisionOf(source.dataset().index.recordsOfChunk(index));
  chunk.tally = tallyOf(chunk, source.dataset());
  return std::make_shared<CatalogChunk>(std::move(chunk));
}

std::shared_ptr<const CatalogChunk> loadCachedChunk(const RecordSource& source, std::size_t index,
                                                    const CatalogChunk* earlier) {
  const RecordIndex& records = source.dataset().index;
  const auto entry = catalogEntry(source, index);
  CatalogChunk chunk{records.recordsOfChunk(index).first, records.chunk(index).shard};
  if (!entry || !entry->load([&](auto& pack) { catalogFields(pack, chunk); })) return nullptr;
  return keepChunk(source, index, std::move(chunk), earlier);
}

void cacheChunk(const RecordSource& source, std::size_t index, const CatalogChunk& chunk) {
  if (const auto entry = catalogEntry(source, index)) entry->store([&](auto& pack) { catalogFields(pack, chunk); });
}

std::shared_ptr<const CatalogChunk> upToDateChunk(const RecordSource& source, const Catalog* cached,
                                                  std::size_t index) {
  if (!cached || !cached->source->sameOrigin(source)) return nullptr;
  const auto& chunk = cached->chunks[index];
  return chunk->revision == source.revisionOf(source.dataset().index.recordsOfChunk(index)) ? chunk : nullptr;
}

Result<> scanCatalog(const RecordSource& source, const Catalog* cached, Job& job,
                     const std::function<void(std::size_t, const CatalogChunk&)>& visit) {
  for (std::size_t i = 0; i < source.dataset().index.chunkCount(); ++i) {
    if (const auto chunk = upToDateChunk(source, cached, i)) visit(i, *chunk);
  }
  return readStaleChunks(source, cached, job,
                         [&](std::size_t i, const CatalogChunk& chunk, const auto&) { visit(i, chunk); });
}

Result<CatalogPtr> buildCatalog(std::shared_ptr<const RecordSource> source, const Catalog* earlier, Job& job) {
  auto catalog = std::make_shared<Catalog>();
  for (std::size_t i = 0; i < source->dataset().index.chunkCount(); ++i)
    catalog->chunks.push_back(upToDateChunk(*source, earlier, i));
  RL_TRY(readStaleChunks(*source, earlier, job, [&](std::size_t i, const CatalogChunk& chunk, const auto& loaded) {
    catalog->chunks[i] = loaded ? loaded : keepChunk(*source, i, chunk, earlierChunk(*source, earlier, i));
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
