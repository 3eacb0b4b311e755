#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/audit/records/checked_record.h"
#include "core/audit/records/mask_sample.h"
#include "core/dataset/catalog/catalog_chunk.h"
#include "core/image/wrapping.h"

namespace rl {

/// How much an audit reads. Each depth includes those before it.
enum class AuditDepth {
  Labels,     ///< and the headers of images
  Checksums,  ///< so every byte
  Images,     ///< decoded and hashed
};

/// The keys that some records have in common. A dataset has few of these, however many records it has.
struct KeySignature {
  struct Key {
    FeatureKey feature;
    bool empty = false;
  };
  std::vector<Key> keys;
  std::uint32_t records = 0;
  std::uint64_t hash = 0;  ///< of the keys, in any order

  static void fields(auto& pack, auto& signature) {
    pack(signature.records, signature.hash);
    pack.each(signature.keys,
              [&](auto& key) { pack(key.feature.key, key.feature.kind, key.feature.inLists, key.empty); });
  }
};

/// The audit of the records in one chunk of the index: their own findings, and what dataset-wide checks need of them.
/// This is the partial result of an audit: a plain value, which depends on no other chunk.
struct AuditChunk {
  struct Row {
    std::uint64_t sourceId = 0;  ///< a hash; 0 if it has none
    std::uint32_t signature = 0;
    PixelKind pixels = PixelKind::Unknown;
    bool audited = false;  ///< it is a whole Example, and not dropped
    bool soundBoxes = false;
    Wrapping wrapping = Wrapping::None;

    bool operator==(const Row&) const = default;
  };

  AuditDepth depth = AuditDepth::Labels;
  CatalogChunkPtr catalog;
  Column<Finding> findings;  ///< by record
  Column<Row> rows;
  Column<ImageFacts> images;  ///< one for each row, once they have been decoded
  std::vector<KeySignature> signatures;
  std::int64_t highestSourceId = 0;
  MaskSample masks;

  RecordId recordAt(std::size_t row) const { return catalog->first + row; }
  std::span<const Box> boxesOf(std::size_t row) const {
    return {catalog->boxes.data() + catalog->ends[row].objects, catalog->boxes.data() + catalog->ends[row + 1].objects};
  }
  /// Null unless the record's image was read, and can be compared with others.
  const ImageFacts* soundImage(std::size_t row) const {
    return depth == AuditDepth::Images && !images.empty() && images[row].isSound() ? &images[row] : nullptr;
  }
  /// Equal for records of one image, and 0 if nothing tells. Before the images are decoded, their names must do.
  std::uint64_t likelyImageOf(std::size_t row) const;

  /// Calls `visit(row)` for each record that was audited.
  template <typename Visit>
  void forEachRow(Visit visit) const {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row].audited) visit(row);
    }
  }

  void shareWith(const AuditChunk& earlier) {
    findings.shareWith(earlier.findings);
    rows.shareWith(earlier.rows);
    images.shareWith(earlier.images);
  }

  /// For a Packer or an Unpacker: what the checks gave. The catalog and the images outlast it, and so are packed apart.
  static void fields(auto& pack, auto& chunk) {
    pack(chunk.findings.values(), chunk.rows.values(), chunk.highestSourceId, chunk.masks, chunk.signatures);
  }
};
using AuditChunkPtr = std::shared_ptr<const AuditChunk>;

struct ChunkToAudit {
  const RecordSource& source;
  const AuditRules& rules;  ///< of the chunk's file
  std::size_t index = 0;
  AuditDepth depth = AuditDepth::Labels;
  CatalogChunkPtr catalog;              ///< null if none is up to date
  const AuditChunk* earlier = nullptr;  ///< of the same records, before some edit or at less depth

  RecordSet::Run records() const { return source.dataset().index.recordsOfChunk(index); }
  bool decodes() const { return depth == AuditDepth::Images && rules.layout.hasImages(); }
};

Result<AuditChunkPtr> auditChunk(const ChunkToAudit& task, RecordReader& reader, const Job& job);

/// auditChunk(), by way of the dataset's cache: the audit of unedited records is kept whole, and what decoding showed
/// is kept apart, since it outlasts edits and changes of settings. Checksums are verified all the same.
Result<AuditChunkPtr> auditChunkOnce(ChunkToAudit task, RecordReader& reader, const Job& job);

/// What the checks of one file consult besides the schema: the settings, the trainer's files, and what samples showed
/// of the whole dataset.
std::string keyOfRules(const Dataset& dataset, const AuditRules& rules, std::size_t shard);

/// All of a chunk as bytes, for the same version of the program on any machine of this kind.
std::string packAuditChunk(const AuditChunk& chunk);
AuditChunkPtr unpackAuditChunk(const RecordSource& source, std::size_t index, std::string_view bytes);

}  // namespace rl
