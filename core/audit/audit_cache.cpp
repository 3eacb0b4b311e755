#include "core/audit/audit_cache.h"

#include <nlohmann/json.hpp>

#include "core/dataset/catalog/catalog.h"
#include "core/dataset/shard_cache.h"

namespace rl {
namespace {

template <typename Pack, typename Chunk>
void auditFields(Pack& pack, Chunk& chunk) {
  pack(chunk.findings.values());
  pack(chunk.rows.values());
  pack(chunk.highestSourceId);
  pack.each(chunk.signatures, [&](auto& signature) {
    pack(signature.records);
    pack.each(signature.keys, [&](auto& key) {
      pack(key.feature.key);
      pack(key.feature.kind);
      pack(key.feature.inLists);
      pack(key.empty);
    });
  });
}

/// Besides the schema, checks consult the settings and what samples showed of the whole dataset.
std::string auditKey(const RecordSource& source, const AuditRules& rules, const ChunkToAudit& task) {
  const Dataset& dataset = source.dataset();
  const auto isSampled = [&](const std::string& key) { return dataset.hasKey(key); };
  return fmt::format("audit {} {} {} {} {} {} {} {}", dataset.index.recordsOfChunk(task.index).first.value,
                     static_cast<int>(task.depth), schemaKey(source, task.index),
                     dumpJson(auditSettingsToJson(rules.settings)), kPayloadKindNames[dataset.payloadKind],
                     rules.imagesAreEncoded, std::ranges::any_of(rules.layout.boxKeys, isSampled),
                     isSampled(rules.layout[Role::ObjectId]));
}

/// A disk can spoil a file and leave its size and times as they were, so no entry vouches for the bytes.
Result<bool> checksumsHold(RecordReader& reader, RecordSet::Run records, const Job& job) {
  for (RecordId id = records.first; id < records.end; ++id) {
    if (job.stopRequested()) return cancelled();
    if (!reader.read(id, Payloads::Check).damage.empty()) return false;
  }
  return true;
}

}  // namespace

Result<AuditChunkPtr> auditChunkOnce(const RecordSource& source, RecordReader& reader, const AuditRulesPtr& rules,
                                     ChunkToAudit task, const Job& job) {
  const Dataset& dataset = source.dataset();
  // Image files beside the dataset can change without its changing.
  if (!dataset.cache || rules->imagesAreBeside) return auditChunk(source, reader, rules, task, job);
  const bool unedited = source.revisionOf(dataset.index.recordsOfChunk(task.index)) == 0;
  const bool decodes = task.depth == AuditDepth::Images && rules->layout.hasImages();
  const auto whole = ShardCacheEntry::ofChunk(dataset, task.index, auditKey(source, *rules, task));
  const auto images = ShardCacheEntry::ofChunk(dataset, task.index, "images " + dumpJson(layoutToJson(rules->layout)));

  AuditChunk seed{.depth = AuditDepth::Labels};
  const bool seenBefore = task.earlier && !task.earlier->images.empty();
  bool seedIsOfSource = false;  // else it may hold an edit's image, which only a look at each record's stamp shows
  const auto seedFields = [&](auto& pack) {
    pack(seedIsOfSource);
    pack(seed.images.values());
  };
  if (decodes && !seenBefore && images.load(seedFields)) task.earlier = &seed;
  if (!task.catalog) task.catalog = loadCachedChunk(source, task.index);
  if (unedited && task.catalog && (!decodes || (task.earlier == &seed && seedIsOfSource))) {
    auto cached = std::make_shared<AuditChunk>(AuditChunk{rules, 0, task.depth, task.catalog});
    if (whole.load([&](auto& pack) { auditFields(pack, *cached); })) {
      RL_ASSIGN(const bool sound, task.depth == AuditDepth::Labels
                                      ? Result<bool>(true)
                                      : checksumsHold(reader, dataset.index.recordsOfChunk(task.index), job));
      if (!sound) return auditChunk(source, reader, rules, {task.index, task.depth}, job);
      cached->images = std::move(seed.images);
      if (task.earlier && task.earlier != &seed) cached->shareWith(*task.earlier);
      return cached;
    }
  }
  RL_ASSIGN(const AuditChunkPtr chunk, auditChunk(source, reader, rules, task, job));
  RL_TRY(reader.status());
  // Damage may be a fault of reading, which must not outlast it.
  if (std::ranges::count(chunk->findings, Check::RecordCorrupt, &Finding::check) > 0) return chunk;
  if (!task.catalog) cacheChunk(source, task.index, *chunk->catalog);
  if (unedited) whole.store([&](auto& pack) { auditFields(pack, *chunk); });
  if (decodes && !seedIsOfSource && (unedited || (!seenBefore && task.earlier != &seed))) {
    images.store([&](auto& pack) {
      pack(unedited);
      pack(chunk->images.values());
    });
  }
  return chunk;
}

}  // namespace rl
