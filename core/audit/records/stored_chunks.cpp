#include <nlohmann/json.hpp>

#include "core/audit/records/audit_chunk.h"
#include "core/dataset/catalog/catalog.h"
#include "core/dataset/shard_cache.h"
#include "core/example/compare.h"

namespace rl {
namespace {

std::string keyOfTrainer(const ChunkToAudit& task) {
  const Dataset& dataset = task.source.dataset();
  std::string key;
  for (const auto& [name, feature] : task.rules.parsed)
    key += fmt::format("{} {} {} {} ", name, kFeatureKindNames[feature.kind], static_cast<int>(feature.length),
                       feature.count);
  if (const TrainerConfig::Reader* reader = dataset.shards[dataset.index.chunk(task.index).shard].reader) {
    const QSize fixed = dataset.config->fixedSize.value_or(QSize());
    const auto [shorter, longer] = dataset.config->sideLimits.value_or(std::pair(0, 0));
    key += fmt::format("{} {} {} {} {} {}", reader->mostBoxes, reader->keypoints, fixed.width(), fixed.height(),
                       shorter, longer);
  }
  return key;
}

/// Besides the schema, checks consult the settings, the trainer's files and what samples showed of the whole dataset.
std::string auditKey(const ChunkToAudit& task) {
  const Dataset& dataset = task.source.dataset();
  const AuditRules& rules = task.rules;
  const auto isSampled = [&](const std::string& key) { return dataset.hasKey(key); };
  return fmt::format("audit {} {} {} {} {} {} {} {} {}", keyOfTrainer(task), task.records().first.value,
                     static_cast<int>(task.depth), schemaKey(task.source, task.index),
                     dumpJson(auditSettingsToJson(rules.settings)), kPayloadKindNames[dataset.payloadKind],
                     rules.imagesAreEncoded, std::ranges::any_of(rules.layout.boxKeys, isSampled),
                     isSampled(rules.layout[Role::ObjectId]));
}

/// Stands for a packed chunk and all that it was made from, wherever the files lie.
std::string sealOfChunk(const ChunkToAudit& task, std::string_view packed) {
  Packer pack{RECORDLENS_VERSION + auditKey(task)};
  pack(task.source.dataset().index.chunk(task.index).checksums);
  pack(hashOfBytes(packed));
  return fmt::format("{:016x}", hashOfBytes(pack.bytes));
}

void wholeChunkFields(auto& pack, auto& catalog, auto& chunk) {
  CatalogChunk::fields(pack, catalog);
  AuditChunk::fields(pack, chunk);
  pack(chunk.images.values());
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

std::string packAuditChunk(const ChunkToAudit& task, const AuditChunk& chunk) {
  Packer pack;
  wholeChunkFields(pack, *chunk.catalog, chunk);
  return sealOfChunk(task, pack.bytes) + pack.bytes;
}

Result<AuditChunkPtr> unpackAuditChunk(const ChunkToAudit& task, std::string_view bytes) {
  const std::string_view seal = bytes.substr(0, sealOfChunk(task, "").size());
  bytes.remove_prefix(seal.size());
  if (seal != sealOfChunk(task, bytes))
    return fail({ErrorCode::Damaged}, "part {} of the audit is spoilt, or is of other records or settings", task.index);
  CatalogChunk catalog;
  auto chunk = std::make_shared<AuditChunk>(AuditChunk{task.depth});
  Unpacker unpack(bytes);
  wholeChunkFields(unpack, catalog, *chunk);
  chunk->catalog = keepChunk(task.source, task.index, std::move(catalog));
  return chunk;
}

}  // namespace rl
