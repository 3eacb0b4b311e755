#pragma once

#include "core/audit/records/audit_chunk.h"

namespace rl {

/// auditChunk(), by way of the dataset's cache: the audit of unedited records is kept whole, and what decoding showed
/// is kept apart, since it outlasts edits and changes of settings. Checksums are verified all the same.
Result<AuditChunkPtr> auditChunkOnce(ChunkToAudit task, RecordReader& reader, const Job& job);

/// All of a chunk as bytes, for the same version of the program on any machine of this kind.
std::string packAuditChunk(const ChunkToAudit& task, const AuditChunk& chunk);
/// Refuses bytes that are spoilt, or were made from other source records, under other rules or at another depth.
Result<AuditChunkPtr> unpackAuditChunk(const ChunkToAudit& task, std::string_view bytes);

}  // namespace rl
