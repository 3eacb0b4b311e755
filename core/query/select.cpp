#include "core/query/select.h"

#include <algorithm>

#include "core/dataset/parts/shared_pass.h"
#include "core/query/class_terms.h"
#include "core/query/evaluator.h"

namespace rl {
namespace {

RecordSet recordsOf(const std::vector<Mask>& masks, const RecordIndex& index) {
  RecordSet selected;
  for (std::size_t chunk = 0; chunk < masks.size(); ++chunk) {
    const Mask& mask = masks[chunk];
    const RecordId first = index.recordsOfChunk(chunk).first;
    for (auto start = std::ranges::find(mask, 1); start != mask.end();) {
      const auto end = std::find(start, mask.end(), 0);
      selected.insert({first + (start - mask.begin()), first + (end - mask.begin())});
      start = std::find(end, mask.end(), 1);
    }
  }
  return selected;
}

template <typename KeyOf>
std::vector<RecordId> sortedBy(const Catalog& catalog, const RecordSet& records, bool descending, KeyOf keyOf) {
  std::vector<std::pair<std::invoke_result_t<KeyOf, const CatalogChunk&, std::size_t>, RecordId>> keyed;
  keyed.reserve(records.size());
  for (const RecordSet::Run& run : records.runs()) {
    for (RecordId id = run.first; id < run.end;) {
      const CatalogChunk& chunk = catalog.chunkOf(id);
      for (; id < run.end && id - chunk.first < chunk.rows.size(); ++id)
        keyed.emplace_back(keyOf(chunk, id - chunk.first), id);
    }
  }
  std::ranges::stable_sort(
      keyed, [&](const auto& a, const auto& b) { return descending ? b.first < a.first : a.first < b.first; });
  std::vector<RecordId> ids;
  ids.reserve(keyed.size());
  for (const auto& [key, id] : keyed) ids.push_back(id);
  return ids;
}

std::pair<std::string_view, std::int64_t> firstLabelOf(const CatalogChunk& chunk, std::size_t row) {
  const auto variants = chunk.classesOfImage(row).empty() ? chunk.classesOfObjects(row) : chunk.classesOfImage(row);
  if (variants.empty()) return {};
  return {chunk.classes[variants[0]].name, chunk.classes[variants[0]].id.value_or(0)};
}

double numberToSortBy(SortKey key, const CatalogChunk& chunk, std::size_t row) {
  switch (key) {
    case SortKey::Boxes: return static_cast<double>(chunk.classesOfObjects(row).size());
    case SortKey::Width: return chunk.rows[row].width;
    case SortKey::Height: return chunk.rows[row].height;
    case SortKey::Bytes: return chunk.rows[row].payloadBytes;
    default: break;
  }
  float smallest = std::numeric_limits<float>::infinity();
  for (std::size_t i = chunk.ends[row].objects; i < chunk.ends[row + 1].objects; ++i) {
    smallest = std::min(smallest, chunk.boxes[i].area());
  }
  return smallest;
}

}  // namespace

Result<RecordSet> selectRecords(const Catalog& catalog, const Filter& filter, const RecordSet& reviewed, Job& job) {
  if (filter.readsRecords()) return scanForRecords(*catalog.source, filter, reviewed, job);
  RL_ASSIGN(const Filter named, withNamesLikeIds(filter, *catalog.source, &catalog, job));
  std::vector<Mask> masks(catalog.chunks.size());
  job.beginStage("Filtering", masks.size());
  RL_TRY(runInParallel(job, job.threads(), [&](std::size_t thread) -> Result<> {
    FilterEvaluator evaluator(named, catalog.dataset(), reviewed);
    for (std::size_t index = thread; index < masks.size(); index += job.threads()) {
      if (job.stopRequested()) return cancelled();
      masks[index] = evaluator.matchRecords(*catalog.chunks[index]);
      job.advance(1);
    }
    return {};
  }));
  return recordsOf(masks, catalog.dataset().index);
}

Result<RecordSet> scanForRecords(const RecordSource& source, const Filter& filter, const RecordSet& reviewed,
                                 Job& job) {
  const RecordIndex& index = source.dataset().index;
  RL_ASSIGN(const Filter named, withNamesLikeIds(filter, source, nullptr, job));
  std::vector<Mask> masks(index.chunkCount());
  if (!filter.readsRecords()) {
    RL_TRY(scanCatalog(source, nullptr, job, [&](std::size_t i, const CatalogChunk& chunk) {
      masks[i] = FilterEvaluator(named, source.dataset(), reviewed).matchRecords(chunk);
    }));
    return recordsOf(masks, index);
  }
  // No catalog holds features, so the evaluator must see each record as its chunk is built.
  const auto evaluate = [&](ChunkRecords& records, Mask& mask) {
    FilterEvaluator evaluator(named, source.dataset(), reviewed);
    CatalogChunkBuilder builder;
    builder.begin(index.recordsOfChunk(records.chunk).first, records.shard);
    while (const Record* record = records.next()) {
      builder.add(*record, *source.schema());
      evaluator.observe(*record, *source.schema());
    }
    mask = evaluator.matchRecords(builder.chunk());
  };
  const Pass pass{.stage = "Filtering", .records = Pass::Records::All};
  RL_ASSIGN(masks, mapSharedChunks<Mask>(source, pass, "filter", filter.text(), job, evaluate));
  return recordsOf(masks, index);
}

std::vector<RecordId> sortRecords(const Catalog& catalog, const RecordSet& records, SortOrder order,
                                  const Findings* findings) {
  if (order.key == SortKey::Record) {
    std::vector<RecordId> ids = records.toVector();
    if (order.descending) std::ranges::reverse(ids);
    return ids;
  }
  if (order.needsImages()) {
    return sortedBy(catalog, records, order.descending, [&](const CatalogChunk& chunk, std::size_t row) {
      const std::optional<ImageFacts> image = findings ? findings->imageOf(chunk.first + row) : std::nullopt;
      if (!image || image->state != ImageFacts::State::Decoded) return order.descending ? -1 : 256;
      return int{order.key == SortKey::Brightness ? image->appearance.brightness : image->appearance.sharpness};
    });
  }
  if (order.key == SortKey::Label) return sortedBy(catalog, records, order.descending, firstLabelOf);
  if (order.key == SortKey::Filename) {
    return sortedBy(catalog, records, order.descending,
                    [](const CatalogChunk& chunk, std::size_t row) { return chunk.filename(row); });
  }
  return sortedBy(catalog, records, order.descending,
                  [&](const CatalogChunk& chunk, std::size_t row) { return numberToSortBy(order.key, chunk, row); });
}

void sortAsPicked(std::vector<RecordId>& records, const Picked& picked) {
  std::map<RecordId, std::size_t> places;
  for (const ImagePart& each : picked.items) places.emplace(each.record, places.size());
  std::ranges::stable_sort(records, {},
                           [&](RecordId id) { return places.contains(id) ? places.at(id) : places.size(); });
}

}  // namespace rl
