#include "core/audit/copies/first_records.h"
#include "core/audit/copies/split_numbers.h"
#include "core/audit/survey/shuffle.h"
#include "core/example/compare.h"

namespace rl {
namespace {

struct KeyedRecord {
  std::uint64_t key = 0;
  RecordId record;
};
using RepeatShuffle = Shuffle<KeyedRecord, Repeats::Pair>;

constexpr std::array kRepeatLanes{&Repeats::sourceIds, &Repeats::filenames, &Repeats::images, &Repeats::singleBoxes};

void emitRepeatKeys(const DatasetSurvey& survey, const SplitNumbers& splits, std::size_t lane, const AuditChunk& chunk,
                    std::vector<KeyedRecord>& entries) {
  const std::size_t shard = chunk.catalog->shard;
  const auto emit = [&](bool isWithinSplit, auto hashOf) {  // which gives 0 for none
    chunk.forEachRow([&](std::size_t row) {
      const RecordId record = chunk.recordAt(row);
      if (const std::uint64_t hash = hashOf(row); hash != 0)
        entries.push_back({hash + (isWithinSplit ? splits.of(record, shard) : 0), record});
    });
  };
  const auto kind = kRepeatLanes[lane];
  if (kind == &Repeats::sourceIds && survey.rules.on[Check::SourceIdDuplicate])
    emit(true, [&](std::size_t row) { return chunk.rows[row].sourceId; });
  if (kind == &Repeats::filenames && survey.rules.on[Check::FilenameDuplicate]) {
    emit(true, [&](std::size_t row) {
      return chunk.catalog->filename(row).empty() ? 0 : hashOfBytes(chunk.catalog->filename(row));
    });
  }
  if (kind == &Repeats::images && !survey.files[shard].withImage.empty())
    emit(false, [&](std::size_t row) { return chunk.soundImage(row) ? chunk.images[row].hash : 0; });
  if (kind == &Repeats::singleBoxes && survey.files[shard].mostBoxes == 1)
    emit(false, [&](std::size_t row) { return chunk.boxesOf(row).empty() ? 0 : chunk.likelyImageOf(row); });
}

std::vector<Repeats::Pair> repeatsAmong(const RepeatShuffle::Batches& batches, std::size_t expectedKeys) {
  std::vector<Repeats::Pair> repeats;
  std::optional<FirstRecords> firstOf;
  batches([&](std::span<const KeyedRecord> entries) {
    constexpr std::size_t kAhead = 16;
    if (!firstOf && !entries.empty()) firstOf.emplace(expectedKeys);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (i + kAhead < entries.size()) firstOf->expect(entries[i + kAhead].key);
      const auto [key, record] = entries[i];
      if (const RecordId first = (*firstOf)(key, record); first != record) repeats.push_back({record, first});
    }
  });
  return repeats;
}

}  // namespace

Result<Repeats> findRepeats(const DatasetSurvey& survey, Job& job) {
  const SplitNumbers splits(survey);
  Repeats repeats;
  const RepeatShuffle shuffle{
      .works = {"keys", "repeats"},
      .lanes = kRepeatLanes.size(),
      .emit = [&](std::size_t lane, const AuditChunk& chunk,
                  std::vector<KeyedRecord>& entries) { emitRepeatKeys(survey, splits, lane, chunk, entries); },
      .reduce =
          [&](const RepeatShuffle::Batches& batches, double share) {
            return repeatsAmong(batches, static_cast<std::size_t>(survey.dataset().index.size() * share));
          },
      .take =
          [&](std::size_t lane, std::span<const Repeats::Pair> found) {
            std::vector<Repeats::Pair>& all = repeats.*kRepeatLanes[lane];
            all.insert(all.end(), found.begin(), found.end());
          }};
  RL_TRY(shuffle.run(survey, job));
  for (const auto lane : kRepeatLanes) {
    if (!std::ranges::is_sorted(repeats.*lane, {}, &Repeats::Pair::record))
      std::ranges::sort(repeats.*lane, {}, &Repeats::Pair::record);
  }
  return repeats;
}

}  // namespace rl
