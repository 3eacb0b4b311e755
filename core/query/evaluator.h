#pragma once

#include <memory>

#include "core/dataset/catalog/catalog_chunk.h"
#include "core/query/filter.h"
#include "core/query/mask.h"

namespace rl {

/// Runs a filter over the columns of catalog chunks. One for each thread. Its arguments must outlive it.
class FilterEvaluator {
 public:
  FilterEvaluator(const Filter& filter, const Dataset& dataset, const RecordSet& reviewed);
  ~FilterEvaluator();

  /// The catalog cannot answer terms on features and attributes. If there are any, each record of a chunk must be shown
  /// here, in order, before the chunk is evaluated.
  void observe(const Record& record, const Schema& schema);

  Mask matchRecords(const CatalogChunk& chunk);
  /// Asks the whole filter of each object, so `not label = cat` gives the objects that are not cats.
  Mask matchObjects(const CatalogChunk& chunk);

  /// The same for one record as it stands, with no catalog.
  bool matches(const Record& record, const Schema& schema);
  Mask matchObjects(const Record& record, const Schema& schema);

 private:
  class Node;
  const CatalogChunk& chunkOf(const Record& record, const Schema& schema);

  std::unique_ptr<Node> root_;
  bool needsRecords_;
  CatalogChunkBuilder single_;
};

}  // namespace rl
