#include "core/audit/survey/audit_chunks.h"

#include <deque>

#include "core/dataset/parts/shared_pass.h"
#include "core/example/compare.h"

namespace rl {
namespace {

/// A chunk's result in the round of an audit. The chunk itself is an annex.
struct AuditHead {
  AuditDepth depth = AuditDepth::Labels;
  std::vector<Finding> findings;
  std::optional<AuditSummary> summary;  ///< with a part's first chunk of each file, for all of the part's

  static void fields(auto& pack, auto& head) { pack(head.depth, head.findings, head.summary); }
};

AuditChunkPtr blankChunk(const RecordSource& source, std::size_t index) {
  const std::size_t rows = source.dataset().index.recordsOfChunk(index).size();
  CatalogChunk catalog{.rows = std::vector<CatalogChunk::Row>(rows), .ends = std::vector<CatalogChunk::Ends>(rows + 1)};
  auto chunk = std::make_shared<AuditChunk>(AuditChunk{.catalog = keepChunk(source, index, std::move(catalog))});
  chunk->rows.values().resize(rows);
  return chunk;
}

std::string termsOfAudit(const Dataset& dataset, const AuditRules& rules, AuditDepth depth) {
  Packer terms;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard)
    terms(hashOfBytes(keyOfRules(dataset, rules.forShard(shard), shard)));
  terms(depth);
  return std::move(terms.bytes);
}

Result<std::vector<std::string>> makeAuditPart(const RecordSource& source, const AuditRules& rules, const Pass& pass,
                                               const ChunkRound& round, std::size_t first, std::size_t end,
                                               const std::function<Result<AuditChunkPtr>(ChunkRecords&)>& audit,
                                               Job& job) {
  std::vector<AuditHead> heads(end - first);
  std::vector<std::string> items(2 * heads.size());
  std::map<std::size_t, AuditSummary> byShard;
  std::mutex mutex;
  RL_TRY(round.forEachUnit(source, pass, first, end, job, [&](std::size_t i, ChunkRecords& records) -> Result<> {
    RL_ASSIGN(const AuditChunkPtr chunk, audit(records));
    heads[i] = {chunk->depth, chunk->findings.values()};
    items[heads.size() + i] = packAuditChunk(*chunk);
    const AuditSummary summary = AuditSummary::of(*chunk, source.dataset(), rules.forShard(records.shard));
    const std::scoped_lock lock(mutex);
    byShard[records.shard].add(summary);
    return {};
  }));
  for (std::size_t i = 0; i < heads.size(); ++i) {
    if (auto own = byShard.extract(source.dataset().index.chunk(round.chunks[first + i]).shard))
      heads[i].summary = std::move(own.mapped());
    items[i] = packed(heads[i]);
  }
  return items;
}

}  // namespace

struct AuditChunks::Stored {
  AuditDepth depth = AuditDepth::Labels;
  std::vector<Finding> findings;
  std::shared_ptr<const RecordSource> source;  ///< as it was audited
  PartFilePtr part;
  std::size_t annex = 0;

  Result<AuditChunkPtr> fetch(std::size_t index) const {
    return part->annex(annex).map([&](const std::string& bytes) { return unpackAuditChunk(*source, index, bytes); });
  }
};

/// The chunks that were fetched last, the latest first.
struct AuditChunks::Recent {
  std::mutex mutex;
  std::deque<Entry> entries;
};

AuditChunkPtr AuditChunks::operator[](std::size_t index) const {
  constexpr std::size_t kMostRecent = 32;
  const auto& [held, stored] = entries_[index];
  if (!stored) return held;
  {
    const std::scoped_lock lock(recent_->mutex);
    const auto known = std::ranges::find(recent_->entries, stored, &Entry::stored);
    if (known != recent_->entries.end()) return known->held;
  }
  const Result<AuditChunkPtr> chunk = stored->fetch(index);
  if (!chunk) {
    stored->source->dataset().options.division->spoil(chunk.error());
    return blankChunk(*stored->source, index);
  }
  const std::scoped_lock lock(recent_->mutex);
  recent_->entries.push_front({*chunk, stored});
  if (recent_->entries.size() > kMostRecent) recent_->entries.pop_back();
  return *chunk;
}

std::span<const Finding> AuditChunks::findingsOf(std::size_t index) const {
  const auto& [held, stored] = entries_[index];
  if (stored) return stored->findings;
  return held ? std::span(std::as_const(held->findings).values()) : std::span<const Finding>();
}

AuditDepth AuditChunks::depthOf(std::size_t index) const {
  const auto& [held, stored] = entries_[index];
  return stored ? stored->depth : held->depth;
}

std::uint64_t AuditChunks::revisionOf(std::size_t index) const {
  const auto& [held, stored] = entries_[index];
  return stored ? stored->source->revisionOf(stored->source->dataset().index.recordsOfChunk(index))
                : held->catalog->revision;
}

CatalogPtr AuditChunks::catalog(std::shared_ptr<const RecordSource> source) const {
  auto catalog = std::make_shared<Catalog>(Catalog{std::move(source)});
  for (const Entry& entry : entries_) {
    if (!entry.held) return nullptr;
    catalog->chunks.push_back(entry.held->catalog);
  }
  return catalog;
}

Result<std::vector<AuditSummary>> AuditChunks::summarize(const Dataset& dataset, const AuditRules& rules,
                                                         Job& job) const {
  std::vector<AuditSummary> files(dataset.shards.size());
  for (const auto& [shard, summary] : summaries_) files[shard] = *summary;
  std::mutex mutex;
  RL_TRY(runInParallel(job, size(), [&](std::size_t index) -> Result<> {
    const std::size_t shard = dataset.index.chunk(index).shard;
    if (summaries_.contains(shard)) return {};
    const AuditSummary part = AuditSummary::of(*(*this)[index], dataset, rules.forShard(shard));
    const std::scoped_lock lock(mutex);
    files[shard].add(part);
    return {};
  }));
  return files;
}

Division* AuditChunks::division(const RecordSource& source) const {
  return terms_.empty() ? nullptr : divisionOf(source);
}

void AuditChunks::keep(std::size_t index, AuditChunkPtr chunk) {
  summaries_.erase(chunk->catalog->shard);
  terms_.clear();
  entries_[index] = {std::move(chunk)};
}

Result<bool> AuditChunks::share(const std::shared_ptr<const RecordSource>& source, const AuditRules& rules,
                                const Pass& pass, AuditDepth depth,
                                const std::function<Result<AuditChunkPtr>(ChunkRecords&)>& audit, Job& job) {
  Division* division = divisionOf(*source);
  if (!division) return false;
  const Dataset& dataset = source->dataset();
  // Image files beside the dataset can have changed since the run.
  for (std::size_t shard = 0; shard < dataset.shards.size() && division->role() == Division::Role::Reader; ++shard) {
    if (rules.forShard(shard).imagesAreBeside) return false;
  }
  ChunkRound round(*source, pass, "audit", termsOfAudit(dataset, rules, depth));
  if (round.chunks.empty()) return false;
  std::vector<AuditHead> heads(round.chunks.size());
  std::vector<Entry> taken(heads.size());
  std::map<std::size_t, AuditSummary> byShard;
  std::mutex mutex;
  round.make = [&](std::size_t first, std::size_t end) {
    return makeAuditPart(*source, rules, pass, round, first, end, audit, job);
  };
  round.take = [&](std::size_t unit, std::string_view result) {
    auto head = unpacked<AuditHead>(result);
    heads[unit] = {head.depth, std::move(head.findings)};
    const std::scoped_lock lock(mutex);
    if (head.summary) byShard[dataset.index.chunk(round.chunks[unit]).shard].add(*head.summary);
    return Result<>();
  };
  round.takeAnnexes = [&](std::size_t first, const PartFilePtr& part) -> Result<> {
    for (std::size_t unit = first; unit < first + part->annexCount(); ++unit) {
      Stored stored{heads[unit].depth, std::move(heads[unit].findings), source, part, unit - first};
      if (division->role() == Division::Role::Reader) {  // which is to show them all
        RL_ASSIGN(taken[unit].held, stored.fetch(round.chunks[unit]));
      } else {
        taken[unit].stored = std::make_shared<Stored>(std::move(stored));
      }
    }
    return {};
  };
  RL_ASSIGN(const bool isShared, division->share(dataset, round, job));
  if (!isShared) return false;
  if (taken.size() == size() || !terms_.empty()) terms_ = packed(hashOfBytes(terms_ + round.terms));
  for (std::size_t unit = 0; unit < taken.size(); ++unit) entries_[round.chunks[unit]] = std::move(taken[unit]);
  for (auto& [shard, summary] : byShard) summaries_[shard] = std::make_shared<AuditSummary>(std::move(summary));
  recent_ = std::make_shared<Recent>();
  return true;
}

}  // namespace rl
