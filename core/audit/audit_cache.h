#pragma once

#include "core/audit/audit_chunk.h"

namespace rl {

/// auditChunk(), by way of the dataset's cache: the audit of unedited records is kept whole, and what decoding showed
/// is kept apart, since it outlasts edits and changes of settings. Checksums are verified all the same.
Result<AuditChunkPtr> auditChunkOnce(const RecordSource& source, RecordReader& reader, const AuditRulesPtr& rules,
                                     ChunkToAudit task, const Job& job);

}  // namespace rl
