#pragma once

#include <functional>

#include "core/audit/findings.h"
#include "core/dataset/catalog/catalog.h"

namespace rl {

struct AuditRequest {
  std::shared_ptr<const RecordSource> source;
  AuditSettings settings;
  std::shared_ptr<const Dismissals> dismissals = std::make_shared<Dismissals>();
  AuditDepth depth = AuditDepth::Images;
  CatalogPtr catalog;                                  ///< may be null or out of date
  std::shared_ptr<const AlteredCopies> alteredCopies;  ///< null for those of the earlier findings, if any
};

/// Audits a dataset, and again after edits. It keeps what it has learnt, even from a run that was stopped, and reads
/// only the chunks that have changed since; an image is decoded once. For one thread at a time.
class Auditor {
 public:
  /// Starts from `earlier` findings if given.
  explicit Auditor(const FindingsPtr& earlier = nullptr);

  /// Receives the findings so far a few times a second, from any thread, one call at a time.
  using Growth = std::function<void(FindingsPtr)>;
  Result<FindingsPtr> run(const AuditRequest& request, Job& job, const Growth& onGrowth = {});

  /// The audit of one chunk of the index, as bytes. The parts of one request can be made anywhere.
  Result<std::string> makePart(const AuditRequest& request, std::size_t chunk, const Job& job);
  /// Takes in parts in any order; run() then reads only the chunks that have none. The edits must be the maker's.
  Result<> addPart(const AuditRequest& request, std::size_t chunk, std::string_view bytes);

 private:
  void prepare(const AuditRequest& request);
  ChunkToAudit taskFor(std::size_t chunk, AuditDepth depth) const;
  void keep(std::size_t index, AuditChunkPtr chunk);
  bool isUpToDate(std::size_t chunk, AuditDepth depth) const;
  Result<> auditChunks(const AuditRequest& request, Job& job, const Growth& onGrowth);
  Result<> auditDataset(Job& job);
  FindingsPtr snapshot() const;

  Findings state_;
  bool surveyIsStale_ = true;
};

/// The depth at which an audit finds all that these checks can.
AuditDepth depthFor(const CheckSet& checks);

}  // namespace rl
