#include "core/dataset/catalog/tally.h"

#include "core/dataset/catalog/catalog_chunk.h"

namespace rl {

[[gnu::flatten]] Tally Tally::of(const CatalogChunk& chunk, const RecordSet* only, const ClassTest& counts) {
  struct Seen {
    Class* counted;
    std::size_t* rowAfterLast;  // shared by the variants of one title, which count once in a record
    bool counts = true;
    std::uint64_t uses = 0;
  };
  Tally tally;
  std::map<Class*, std::size_t> rowsAfterLast;
  std::vector<Seen> variants;
  for (const ClassVariant& variant : chunk.classes) {
    Class* counted = &tally.classes[variant.title()];
    counted->name = std::max(counted->name, variant.name);
    variants.push_back({counted, &rowsAfterLast[counted], !counts || counts(variant)});
  }
  for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
    if (only && !only->contains(chunk.first + row)) continue;
    const CatalogChunk::Row& facts = chunk.rows[row];
    ++(facts.dropped ? tally.dropped : tally.records);
    if (facts.dropped) continue;
    const auto count = [&](std::uint32_t variant, std::uint64_t Class::* field) {
      Seen& seen = variants[variant];
      if (!seen.counts) return false;
      ++seen.uses;
      ++(seen.counted->*field);
      seen.counted->records += std::exchange(*seen.rowAfterLast, row + 1) <= row ? 1 : 0;
      return true;
    };
    const std::size_t first = chunk.ends[row].objects;
    const std::size_t end = chunk.ends[row + 1].objects;
    const float aspect = facts.aspect();
    for (std::size_t i = first; i < end; ++i) {
      if (!count(chunk.boxClasses[i], &Class::boxes)) continue;
      ++tally.boxes;
      tally.spread.add(chunk.boxes[i], aspect);
    }
    for (const std::uint32_t variant : chunk.classesOfImage(row)) count(variant, &Class::imageLabels);
    tally.edited += static_cast<std::uint64_t>(facts.edited);
    ++tally.recordsByBoxCount[end - first];
    if (std::min(facts.width, facts.height) != 0) ++tally.recordsBySize[{facts.width, facts.height}];
  }
  for (std::size_t i = 0; i < variants.size(); ++i) {
    if (const auto id = chunk.classes[i].id) variants[i].counted->usesById[*id] += variants[i].uses;
  }
  std::erase_if(tally.classes, [](const auto& entry) { return entry.second.records == 0; });
  return tally;
}

void Tally::add(const Tally& other) {
  const auto addByKey = [](auto& ours, const auto& theirs) {
    for (const auto& [key, count] : theirs) ours[key] += count;
  };
  for (const auto field : {&Tally::records, &Tally::boxes, &Tally::edited, &Tally::dropped})
    this->*field += other.*field;
  addByKey(recordsByBoxCount, other.recordsByBoxCount);
  addByKey(recordsBySize, other.recordsBySize);
  spread.add(other.spread);
  for (const auto& [title, theirs] : other.classes) {
    Class& ours = classes[title];
    ours.name = std::max(ours.name, theirs.name);  // "#3" is the title of a bare id, and of that very name
    for (const auto field : {&Class::boxes, &Class::imageLabels, &Class::records}) ours.*field += theirs.*field;
    addByKey(ours.usesById, theirs.usesById);
  }
}

}  // namespace rl
