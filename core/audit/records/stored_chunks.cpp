#include <nlohmann/json.hpp>

#include "core/audit/records/audit_chunk.h"
#include "core/dataset/catalog/catalog.h"
#include "core/dataset/shard_cache.h"
#include "core/example/compare.h"

namespace rl {
namespace {

std::string keyOfTrainer(const Dataset& dataset, const AuditRules& rules, std::size_t shard) {
  std::string key;
  for (const auto& [name, feature] : rules.parsed)
    key += fmt::format("{} {} {} {} ", name, kFeatureKindNames[feature.kind], static_cast<int>(feature.length),
                       feature.count);
  if (const TrainerConfig::Reader* reader = dataset.shards[shard].reader) {
    const QSize fixed = dataset.config->fixedSize.value_or(QSize());
    const auto [shorter, longer] = dataset.config->sideLimits.value_or(std::pair(0, 0));
    key += fmt::format("{} {} {} {} {} {}", reader->mostBoxes, reader->keypoints, fixed.width(), fixed.height(),
                       shorter, longer);
  }
  return key;
}

std::string auditKey(const ChunkToAudit& task) {
  const Dataset& dataset = task.source.dataset();
  return fmt::format("audit {} {} {} {}", keyOfRules(dataset, task.rules, dataset.index.chunk(task.index).shard),
                     task.records().first.value, static_cast<int>(task.depth), schemaKey(task.source, task.index));
}

/// A disk can spoil a file and leave its size and times as they were, so no entry vouches for the bytes. A bucket's
/// version does.
Result<bool> checksumsHold(const ChunkToAudit& task, RecordReader& reader, const Job& job) {
  if (task.source.dataset().isRemote()) return true;
  for (auto [id, end] = task.records(); id < end && task.depth != AuditDepth::Labels; ++id) {
    if (job.stopRequested()) return cancelled();
    if (!reader.read(id, Payloads::Check).damage.empty()) return false;
  }
  return true;
}

}  // namespace

Result<AuditChunkPtr> auditChunkOnce(ChunkToAudit task, RecordReader& reader, const Job& job) {
  const RecordSource& source = task.source;
  const Dataset& dataset = source.dataset();
  // Image files beside the dataset can change without its changing.
  if (!dataset.cache || task.rules.imagesAreBeside) return auditChunk(task, reader, job);
  const bool unedited = source.revisionOf(task.records()) == 0;
  const auto whole = ShardCacheEntry::ofChunk(dataset, task.index, auditKey(task));
  const auto images =
      ShardCacheEntry::ofChunk(dataset, task.index, "images " + dumpJson(layoutToJson(task.rules.layout)));

  AuditChunk seed{.depth = AuditDepth::Labels};
  const bool seenBefore = task.earlier && !task.earlier->images.empty();
  bool seedIsOfSource = false;  // else it may hold an edit's image, which only a look at each record's stamp shows
  const auto imageFields = [](auto& ofSource, auto& chunk) {
    return [&](auto& pack) {
      pack(ofSource);
      pack(chunk.images.values());
    };
  };
  const bool seeded = task.decodes() && !seenBefore && images.load(imageFields(seedIsOfSource, seed));
  if (seeded) task.earlier = &seed;
  const bool knowsImages = !task.decodes() || (seeded && seedIsOfSource);
  if (!task.catalog) task.catalog = loadCachedChunk(source, task.index);
  auto cached = std::make_shared<AuditChunk>(AuditChunk{task.depth, task.catalog});
  if (unedited && task.catalog && knowsImages && whole.load([&](auto& pack) { AuditChunk::fields(pack, *cached); })) {
    RL_ASSIGN(const bool sound, checksumsHold(task, reader, job));
    if (!sound) return auditChunk({source, task.rules, task.index, task.depth}, reader, job);
    cached->images = std::move(seed.images);
    if (task.earlier && !seeded) cached->shareWith(*task.earlier);
    return cached;
  }
  RL_ASSIGN(const AuditChunkPtr chunk, auditChunk(task, reader, job));
  // Damage may be a fault of reading, which must not outlast it.
  if (std::ranges::count(chunk->findings, Check::RecordCorrupt, &Finding::check) > 0) return chunk;
  if (!task.catalog) cacheChunk(source, task.index, *chunk->catalog);
  if (unedited) whole.store([&](auto& pack) { AuditChunk::fields(pack, *chunk); });
  if (!knowsImages && (unedited || !(seenBefore || seeded))) images.store(imageFields(unedited, *chunk));
  return chunk;
}

std::string keyOfRules(const Dataset& dataset, const AuditRules& rules, std::size_t shard) {
  const auto isSampled = [&](const std::string& key) { return dataset.hasKey(key); };
  return fmt::format("{} {} {} {} {} {}", keyOfTrainer(dataset, rules, shard),
                     dumpJson(auditSettingsToJson(rules.settings)), kPayloadKindNames[dataset.payloadKind],
                     rules.imagesAreEncoded, std::ranges::any_of(rules.layout.boxKeys, isSampled),
                     isSampled(rules.layout[Role::ObjectId]));
}

std::string packAuditChunk(const AuditChunk& chunk) {
  return packed(*chunk.catalog, chunk, chunk.depth, chunk.images.values());
}

AuditChunkPtr unpackAuditChunk(const RecordSource& source, std::size_t index, std::string_view bytes) {
  CatalogChunk catalog;
  auto chunk = std::make_shared<AuditChunk>();
  Unpacker{bytes}(catalog, *chunk, chunk->depth, chunk->images.values());
  chunk->catalog = keepChunk(source, index, std::move(catalog));
  return chunk;
}

}  // namespace rl
