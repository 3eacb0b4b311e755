#pragma once

#include "core/audit/records/audit_chunk.h"

namespace rl {

/// What the dataset-wide checks need to know of some audited records of one file, without their rows. Summaries add up
/// to the same in any order, so they hold only whole numbers.
struct AuditSummary {
  /// Sums over sound boxes of the base-2 logarithms of their area and aspect, and of the squares of those.
  struct Shapes {
    std::int64_t boxes = 0;
    std::int64_t area = 0;
    std::int64_t areaSquared = 0;
    std::int64_t aspect = 0;
    std::int64_t aspectSquared = 0;

    Shapes& operator+=(const Shapes& other) {
      boxes += other.boxes;
      area += other.area;
      areaSquared += other.areaSquared;
      aspect += other.aspect;
      aspectSquared += other.aspectSquared;
      return *this;
    }
  };
  struct Uses {
    std::uint64_t boxes = 0;
    std::uint64_t imageLabels = 0;
    Shapes shapes;

    std::uint64_t of(bool areBoxes) const { return areBoxes ? boxes : imageLabels; }
  };
  /// How many images have each level of some quality.
  using Levels = std::array<std::uint32_t, 256>;

  std::map<std::string, Tally> tallies;    ///< by the split that the records are in now
  std::map<std::string, RecordSet> moved;  ///< as in CatalogChunk
  std::map<ClassVariant, Uses> classes;
  std::map<std::uint64_t, KeySignature> signatures;  ///< by hash
  std::int64_t highestSourceId = 0;

  std::size_t mostBoxes = 0;       ///< of one record
  std::uint64_t singleBoxes = 0;   ///< records with one box and a likely image; counted only if none has more
  std::uint64_t sampledBoxes = 0;  ///< those of a few records that are spread over the file
  std::uint64_t badBoxes = 0;      ///< among those
  MaskSample masks;

  RecordSet withImage;         ///< that can be compared with others
  std::uint64_t withLook = 0;  ///< those of them that are not flat
  std::int64_t plainRgb = 0;
  std::int64_t otherPixels = 0;
  std::array<Levels, 3> levels{};  ///< of light, shade and sharpness
  std::map<Wrapping, RecordSet> wrapped;

  static AuditSummary of(const AuditChunk& chunk, const Dataset& dataset, const AuditRules& rules);
  void add(const AuditSummary& other);

  /// For a Packer or an Unpacker.
  static void fields(auto& pack, auto& all) {
    pack(all.tallies, all.moved, all.classes, all.signatures, all.highestSourceId);
    pack(all.mostBoxes, all.singleBoxes, all.sampledBoxes, all.badBoxes, all.masks);
    pack(all.withImage, all.withLook, all.plainRgb, all.otherPixels, all.levels, all.wrapped);
  }
};

/// The parts of a summary that are defined beside the check that reads them.
namespace checks {
/// `uses` has one item for each of the chunk's classes.
void sumBoxShapes(const AuditChunk& chunk, const AuditRules& rules, std::span<AuditSummary::Uses> uses);
void countLevels(const AuditChunk& chunk, AuditSummary& summary);
void sampleBoxes(const AuditChunk& chunk, RecordSet::Run file, const AuditRules& rules, AuditSummary& summary);
}  // namespace checks

/// Calls `visit(id)` for up to `most` of the records, evenly spread, in order.
template <typename Visit>
void forEachSampled(RecordSet::Run records, std::uint64_t most, Visit visit) {
  const std::uint64_t count = std::min<std::uint64_t>(most, records.size());
  for (std::uint64_t i = 0; i < count; ++i) visit(records.first + i * records.size() / count);
}

inline bool isOddPixelKind(PixelKind pixels) {
  return pixels != PixelKind::Unknown && pixels != PixelKind::Rgb;
}

}  // namespace rl
