#pragma once

#include <functional>

#include "core/audit/findings.h"
#include "core/dataset/catalog/catalog.h"
#include "core/dataset/pass.h"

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

  /// Takes in the audit of the dataset's Division, at whatever depth that was made, and gives its catalog. Null if
  /// there is none for these records and settings.
  Result<CatalogPtr> takeFinishedRun(AuditRequest request, Job& job);

 private:
  void prepare(const AuditRequest& request);
  ChunkToAudit taskFor(std::size_t chunk, AuditDepth depth) const;
  void keep(std::size_t index, AuditChunkPtr chunk);
  bool isUpToDate(std::size_t chunk, AuditDepth depth) const;
  Result<AuditChunkPtr> audit(const AuditRequest& request, ChunkRecords& records, const Job& job) const;
  Pass passFor(const AuditRequest& request) const;
  Result<bool> shareAudit(const AuditRequest& request, Job& job);
  Result<> auditChunks(const AuditRequest& request, Job& job, const Growth& onGrowth);
  Result<> auditDataset(Job& job);
  FindingsPtr snapshot() const;

  Findings state_;
  bool surveyIsStale_ = true;
};

/// The depth at which an audit finds all that these checks can.
AuditDepth depthFor(const CheckSet& checks);

}  // namespace rl
