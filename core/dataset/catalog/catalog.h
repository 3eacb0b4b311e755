#pragma once

#include <memory>
#include <set>
#include <vector>

#include "core/dataset/catalog/catalog_chunk.h"

namespace rl {

/// One CatalogChunk for each chunk of the index. Immutable; an update shares the chunks that it does not replace.
struct Catalog {
  std::shared_ptr<const RecordSource> source;
  std::vector<CatalogChunkPtr> chunks;

  const Dataset& dataset() const { return source->dataset(); }
  const CatalogChunk& chunkOf(RecordId id) const { return *chunks[dataset().index.chunkOf(id)]; }
};
using CatalogPtr = std::shared_ptr<const Catalog>;

/// A chunk of `cached`, which may be null, if no edit has touched its records since.
CatalogChunkPtr upToDateChunk(const RecordSource& source, const Catalog* cached, std::size_t index);

/// The chunk as a catalog holds it: with its place, revision and tally, and no spare capacity. It shares what it
/// can with an `earlier` version.
CatalogChunkPtr keepChunk(const RecordSource& source, std::size_t index, CatalogChunk chunk,
                          const CatalogChunk* earlier = nullptr);

/// By way of the dataset's cache, which holds only chunks that no edit reaches.
CatalogChunkPtr loadCachedChunk(const RecordSource& source, std::size_t index, const CatalogChunk* earlier = nullptr);
void cacheChunk(const RecordSource& source, std::size_t index, const CatalogChunk& chunk);
/// Stands for the layout and the label maps that a chunk is read with.
std::string schemaKey(const RecordSource& source, std::size_t index);

/// Scans the records without touching their images or checking their payloads. Given an `earlier` catalog of the same
/// dataset, it reads only the chunks whose records have since been edited.
Result<CatalogPtr> buildCatalog(std::shared_ptr<const RecordSource> source, const Catalog* earlier, Job& job);

/// Shows each chunk to `visit`, on the job's threads, and keeps none: memory does not grow with the dataset. Those that
/// `cached` has up to date are not read again.
Result<> scanCatalog(const RecordSource& source, const Catalog* cached, Job& job,
                     const std::function<void(std::size_t index, const CatalogChunk&)>& visit);

/// The records that edits have dropped.
Result<RecordSet> findDropped(const RecordSource& source, const Catalog* cached, Job& job);
/// The records that edits have moved, by their new splits.
Result<std::map<std::string, RecordSet>> findMoved(const RecordSource& source, const Catalog* cached, Job& job);
Result<std::set<ClassVariant>> findClassVariants(const RecordSource& source, const Catalog* cached, Job& job);

}  // namespace rl
