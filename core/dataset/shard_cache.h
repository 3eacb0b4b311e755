#pragma once

#include "core/base/packer.h"
#include "core/dataset/dataset.h"

namespace rl {

/// The cache entry for one kind of result about one file. It does nothing where the dataset has no cache.
///
/// `fields(pack)` passes each of the result's fields to a Packer or an Unpacker.
class ShardCacheEntry {
 public:
  /// `what` names the result and all that it depends on but the file.
  ShardCacheEntry(const Dataset& dataset, std::size_t shard, std::string_view what)
      : cache_(dataset.cache.get()), file_(dataset.shards[shard].container->file()) {
    if (cache_) key_ = fmt::format("{}\n{}\n{}", file_.version(), dataset.shards[shard].start.value, what);
  }

  /// The same for one chunk of the index.
  static ShardCacheEntry ofChunk(const Dataset& dataset, std::size_t index, std::string_view what) {
    const IndexChunk& chunk = dataset.index.chunk(index);
    return {dataset, chunk.shard, fmt::format("{}-{}\n{}", chunk.keys.front().value, chunk.end.value, what)};
  }

  /// After false, the fields may hold anything.
  template <typename Fields>
  bool load(Fields fields) const {
    const auto bytes = cache_ ? cache_->read(key_) : std::nullopt;
    if (!bytes) return false;
    Unpacker unpacker(*bytes);
    fields(unpacker);
    return unpacker.fitted();
  }

  template <typename Fields>
  void store(Fields fields) const {
    if (!cache_ || !file_.checkUnchanged() || !reads_.status()) return;
    Packer packer;
    fields(packer);
    cache_->write(key_, packer.bytes);
  }

 private:
  const Cache* cache_;
  const StoredFile& file_;
  std::string key_;
  FailureWatch reads_;
};

}  // namespace rl
