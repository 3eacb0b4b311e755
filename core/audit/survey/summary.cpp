#include "core/audit/survey/summary.h"

#include "core/dataset/catalog/statistics.h"

namespace rl {
namespace {

void summarizeClasses(const AuditChunk& chunk, const AuditRules& rules, AuditSummary& summary) {
  const CatalogChunk& catalog = *chunk.catalog;
  std::vector<AuditSummary::Uses> uses(catalog.classes.size());
  chunk.forEachRow([&](std::size_t row) {
    for (const std::uint32_t variant : catalog.classesOfObjects(row)) ++uses[variant].boxes;
    for (const std::uint32_t variant : catalog.classesOfImage(row)) ++uses[variant].imageLabels;
    summary.mostBoxes = std::max(summary.mostBoxes, chunk.boxesOf(row).size());
  });
  checks::sumBoxShapes(chunk, rules, uses);
  for (std::size_t i = 0; i < uses.size(); ++i) summary.classes.emplace(catalog.classes[i], uses[i]);
}

void summarizeImages(const AuditChunk& chunk, AuditSummary& summary) {
  chunk.forEachRow([&](std::size_t row) {
    const AuditChunk::Row& each = chunk.rows[row];
    summary.plainRgb += each.pixels == PixelKind::Rgb ? 1 : 0;
    summary.otherPixels += isOddPixelKind(each.pixels) ? 1 : 0;
    if (each.wrapping != Wrapping::None) summary.wrapped[each.wrapping].insert(chunk.recordAt(row));
    if (summary.mostBoxes == 1 && !chunk.boxesOf(row).empty() && chunk.likelyImageOf(row) != 0) ++summary.singleBoxes;
    if (const ImageFacts* image = chunk.soundImage(row)) {
      summary.withImage.insert(chunk.recordAt(row));
      summary.withLook += image->appearance.isFlat() ? 0 : 1;
    }
  });
  checks::countLevels(chunk, summary);
}

}  // namespace

AuditSummary AuditSummary::of(const AuditChunk& chunk, const Dataset& dataset, const AuditRules& rules) {
  AuditSummary summary{.moved = chunk.catalog->moved, .highestSourceId = chunk.highestSourceId, .masks = chunk.masks};
  forEachSplitIn(*chunk.catalog, dataset, nullptr, nullptr,
                 [&](const std::string& split, const Tally& part) { summary.tallies[split].add(part); });
  for (const KeySignature& signature : chunk.signatures) summary.signatures.emplace(signature.hash, signature);
  summarizeClasses(chunk, rules, summary);
  summarizeImages(chunk, summary);
  checks::sampleBoxes(chunk, dataset.index.recordsOfShard(chunk.catalog->shard), rules, summary);
  return summary;
}

void AuditSummary::add(const AuditSummary& other) {
  for (const auto& [split, tally] : other.tallies) tallies[split].add(tally);
  for (const auto& [split, records] : other.moved) moved[split].insert(records);
  for (const auto& [variant, uses] : other.classes) {
    Uses& sum = classes[variant];
    sum.boxes += uses.boxes;
    sum.imageLabels += uses.imageLabels;
    sum.shapes += uses.shapes;
  }
  for (const auto& [hash, signature] : other.signatures) {
    const auto [known, isNew] = signatures.try_emplace(hash, signature);
    if (!isNew) known->second.records += signature.records;
  }
  highestSourceId = std::max(highestSourceId, other.highestSourceId);
  mostBoxes = std::max(mostBoxes, other.mostBoxes);
  singleBoxes += other.singleBoxes;
  sampledBoxes += other.sampledBoxes;
  badBoxes += other.badBoxes;
  masks += other.masks;
  withImage.insert(other.withImage);
  withLook += other.withLook;
  plainRgb += other.plainRgb;
  otherPixels += other.otherPixels;
  for (std::size_t i = 0; i < levels.size(); ++i)
    std::ranges::transform(levels[i], other.levels[i], levels[i].begin(), std::plus());
  for (const auto& [wrapping, records] : other.wrapped) wrapped[wrapping].insert(records);
}

}  // namespace rl
