#pragma once

#include "core/audit/survey/summary.h"
#include "core/dataset/catalog/catalog.h"
#include "core/dataset/pass.h"

namespace rl {

class Division;

/// The audit of each chunk of the index. One machine holds them all. A process of a Division holds only their findings
/// and a summary of each file, and fetches a chunk from the file of its part when it is asked for one.
class AuditChunks {
 public:
  AuditChunks() = default;
  explicit AuditChunks(std::size_t count) : entries_(count) {}

  std::size_t size() const { return entries_.size(); }
  /// Null if it has not been audited. One that cannot be fetched is blank, and spoils the Division.
  AuditChunkPtr operator[](std::size_t index) const;
  /// By record.
  std::span<const Finding> findingsOf(std::size_t index) const;
  // Only for a chunk that has been audited.
  AuditDepth depthOf(std::size_t index) const;
  std::uint64_t revisionOf(std::size_t index) const;

  /// Null unless all are held.
  CatalogPtr catalog(std::shared_ptr<const RecordSource> source) const;
  /// One for each shard. All chunks must have been audited.
  Result<std::vector<AuditSummary>> summarize(const Dataset& dataset, const AuditRules& rules, Job& job) const;

  /// Null unless all came from its parts, so that further work on them can be shared too.
  Division* division(const RecordSource& source) const;
  /// Stands for all of them, in the terms of that work.
  const std::string& terms() const { return terms_; }

  void keep(std::size_t index, AuditChunkPtr chunk);
  /// Takes the chunks of the pass, which must reach whole files, from the source's Division. `audit` makes one of them.
  /// False if the caller is to make the pass itself.
  Result<bool> share(const std::shared_ptr<const RecordSource>& source, const AuditRules& rules, const Pass& pass,
                     AuditDepth depth, const std::function<Result<AuditChunkPtr>(ChunkRecords&)>& audit, Job& job);

 private:
  struct Stored;
  struct Recent;
  struct Entry {
    AuditChunkPtr held;
    std::shared_ptr<const Stored> stored;
  };

  std::vector<Entry> entries_;
  std::map<std::size_t, std::shared_ptr<const AuditSummary>> summaries_;  // of the shards that came whole from parts
  std::shared_ptr<Recent> recent_;
  std::string terms_;
};

}  // namespace rl
