#include "core/dataset/catalog/catalog.h"

#include <bit>
#include <mutex>

#include <nlohmann/json.hpp>

#include "core/dataset/parts/shared_pass.h"
#include "core/dataset/shard_cache.h"
#include "core/example/compare.h"

namespace rl {
namespace {

std::optional<ShardCacheEntry> catalogEntry(const RecordSource& source, std::size_t index) {
  const Dataset& dataset = source.dataset();
  if (!dataset.cache || source.revisionOf(dataset.index.recordsOfChunk(index)) != 0) return std::nullopt;
  return ShardCacheEntry::ofChunk(dataset, index, "catalog " + schemaKey(source, index));
}

/// Valid until this thread's next call.
const CatalogChunk& buildChunk(const RecordSource& source, ChunkRecords& records) {
  thread_local CatalogChunkBuilder builder;  // its columns would otherwise be grown, and paged in, for every chunk
  builder.begin(source.dataset().index.recordsOfChunk(records.chunk).first, records.shard);
  const Schema& schema = *source.schema();
  while (const Record* record = records.next()) builder.add(*record, schema);
  return builder.chunk();
}

/// Shows `visit` each chunk that `cached` lacks. With `kept`, it also puts them there.
Result<> readStaleChunks(const RecordSource& source, const Catalog* cached, Job& job, Catalog* kept,
                         const std::function<void(std::size_t, const CatalogChunk&)>& visit) {
  const auto isStale = [&](std::size_t chunk) { return !upToDateChunk(source, cached, chunk); };
  const Pass pass{.stage = "Reading labels", .records = Pass::Records::All, .wanted = isStale};
  const auto deliver = [&](std::size_t index, const CatalogChunkPtr& chunk) {
    if (kept) kept->chunks[index] = chunk;
    if (visit) visit(index, *chunk);
    return Result<>();
  };
  const auto make = [&](ChunkRecords& records) {
    return packed(*keepChunk(source, records.chunk, buildChunk(source, records)));
  };
  const auto take = [&](std::size_t index, std::string_view result) {
    return deliver(index, keepChunk(source, index, unpacked<CatalogChunk>(result)));
  };
  RL_ASSIGN(const bool isShared, shareChunks(source, pass, {"count", "", make, take}, job));
  if (isShared) return {};
  return forEachChunk(source, pass, job, [&](ChunkRecords& records) -> Result<> {
    const std::size_t index = records.chunk;
    const CatalogChunk* earlier = cached && cached->source->sameOrigin(source) ? cached->chunks[index].get() : nullptr;
    if (const CatalogChunkPtr loaded = loadCachedChunk(source, index, earlier)) return deliver(index, loaded);
    const CatalogChunk& built = buildChunk(source, records);
    RL_TRY(records.status());
    if (!kept && !catalogEntry(source, index)) {
      visit(index, built);
      return {};
    }
    const CatalogChunkPtr chunk = keepChunk(source, index, built, earlier);
    cacheChunk(source, index, *chunk);
    return deliver(index, chunk);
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

CatalogChunkPtr keepChunk(const RecordSource& source, std::size_t index, CatalogChunk chunk,
                          const CatalogChunk* earlier) {
  if (earlier) {
    using Bits = std::array<std::uint32_t, 4>;
    chunk.boxes.shareWith(earlier->boxes,
                          [](Box a, Box b) { return std::bit_cast<Bits>(a) == std::bit_cast<Bits>(b); });
  }
  const RecordIndex& records = source.dataset().index;
  chunk.first = records.recordsOfChunk(index).first;
  chunk.shard = records.chunk(index).shard;
  chunk.revision = source.revisionOf(records.recordsOfChunk(index));
  if (chunk.tally.empty()) chunk.tally = Tally::of(chunk);
  return std::make_shared<CatalogChunk>(std::move(chunk));
}

CatalogChunkPtr loadCachedChunk(const RecordSource& source, std::size_t index, const CatalogChunk* earlier) {
  const auto entry = catalogEntry(source, index);
  CatalogChunk chunk;
  if (!entry || !entry->load([&](auto& pack) { CatalogChunk::fields(pack, chunk); })) return nullptr;
  return keepChunk(source, index, std::move(chunk), earlier);
}

void cacheChunk(const RecordSource& source, std::size_t index, const CatalogChunk& chunk) {
  if (const auto entry = catalogEntry(source, index))
    entry->store([&](auto& pack) { CatalogChunk::fields(pack, chunk); });
}

CatalogChunkPtr upToDateChunk(const RecordSource& source, const Catalog* cached, std::size_t index) {
  if (!cached || !cached->source->sameOrigin(source)) return nullptr;
  const auto& chunk = cached->chunks[index];
  return chunk->revision == source.revisionOf(source.dataset().index.recordsOfChunk(index)) ? chunk : nullptr;
}

Result<> scanCatalog(const RecordSource& source, const Catalog* cached, Job& job,
                     const std::function<void(std::size_t, const CatalogChunk&)>& visit) {
  for (std::size_t i = 0; i < source.dataset().index.chunkCount(); ++i) {
    if (const auto chunk = upToDateChunk(source, cached, i)) visit(i, *chunk);
  }
  return readStaleChunks(source, cached, job, nullptr, visit);
}

Result<CatalogPtr> buildCatalog(std::shared_ptr<const RecordSource> source, const Catalog* earlier, Job& job) {
  auto catalog = std::make_shared<Catalog>();
  for (std::size_t i = 0; i < source->dataset().index.chunkCount(); ++i)
    catalog->chunks.push_back(upToDateChunk(*source, earlier, i));
  RL_TRY(readStaleChunks(*source, earlier, job, catalog.get(), nullptr));
  catalog->source = std::move(source);
  return catalog;
}

Result<RecordSet> findDropped(const RecordSource& source, const Catalog* cached, Job& job) {
  const RecordIndex& index = source.dataset().index;
  if (source.revisionOf({RecordId(0), RecordId(index.size())}) == 0) return RecordSet();
  return workOnce<RecordSet>(source, "dropped", "", [&]() -> Result<RecordSet> {
    std::vector<RecordSet> byChunk(index.chunkCount());
    RL_TRY(scanCatalog(source, cached, job, [&](std::size_t i, const CatalogChunk& chunk) {
      for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
        if (chunk.rows[row].dropped) byChunk[i].insert(chunk.first + row);
      }
    }));
    RecordSet dropped;
    for (const RecordSet& part : byChunk) {
      for (const RecordSet::Run run : part.runs()) dropped.insert(run);
    }
    return dropped;
  });
}

Result<std::map<std::string, RecordSet>> findMoved(const RecordSource& source, const Catalog* cached, Job& job) {
  using Moved = std::map<std::string, RecordSet>;
  return workOnce<Moved>(source, "moved", "", [&]() -> Result<Moved> {
    Moved moved;
    std::mutex mutex;
    RL_TRY(scanCatalog(source, cached, job, [&](std::size_t, const CatalogChunk& chunk) {
      const std::scoped_lock lock(mutex);
      for (const auto& [split, records] : chunk.moved) moved[split].insert(records);
    }));
    return moved;
  });
}

Result<std::set<ClassVariant>> findClassVariants(const RecordSource& source, const Catalog* cached, Job& job) {
  using Variants = std::set<ClassVariant>;
  return workOnce<Variants>(source, "classes", "", [&]() -> Result<Variants> {
    Variants variants;
    std::mutex mutex;
    RL_TRY(scanCatalog(source, cached, job, [&](std::size_t, const CatalogChunk& chunk) {
      const std::scoped_lock lock(mutex);
      variants.insert(chunk.classes.begin(), chunk.classes.end());
    }));
    return variants;
  });
}

}  // namespace rl
