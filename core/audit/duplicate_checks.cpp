#include <bit>
#include <unordered_map>

#include "core/audit/checks.h"
#include "core/example/compare.h"

namespace rl::checks {
namespace {

/// For each shard, a number for its split. Files that announce none get 0, and the training split 1.
std::vector<std::uint32_t> numberSplits(const Dataset& dataset) {
  std::map<std::string, std::uint32_t> numbers{{"", 0}, {"train", 1}};
  std::vector<std::uint32_t> ofShard;
  for (const Shard& shard : dataset.shards)
    ofShard.push_back(numbers.try_emplace(shard.split, static_cast<std::uint32_t>(numbers.size())).first->second);
  return ofShard;
}

/// The first record of each group within each split. Records must be shown in order.
class FirstInSplit {
 public:
  RecordId operator()(std::uint32_t group, std::uint32_t split, RecordId record) {
    return firsts_.try_emplace(std::uint64_t{group} << 32 | split, record).first->second;
  }

 private:
  std::unordered_map<std::uint64_t, RecordId> firsts_;
};

/// Calls `visit(record, split)` for each record whose look another has too.
template <typename Visit>
void forEachLookalike(const DatasetSurvey& survey, Visit visit) {
  const std::vector<std::uint32_t>& groups = survey.images.sameLook;
  if (groups.empty()) return;
  std::vector<bool> shared(groups.size());
  for (std::size_t record = 0; record < groups.size(); ++record) {
    if (groups[record] != ImageGroups::kAlone && groups[record] != record)
      shared[record] = shared[groups[record]] = true;
  }
  const std::vector<std::uint32_t> splits = numberSplits(survey.dataset());
  survey.forEachRow([&](const AuditChunk& chunk, std::size_t row) {
    if (shared[chunk.recordAt(row).value]) visit(chunk.recordAt(row), splits[chunk.catalog->shard]);
  });
}

}  // namespace

void repeatedNames(const DatasetSurvey& survey, SurveyResult& result) {
  // An open table, since a node for each of a million names would take longer than all other checks together.
  using Halves = std::array<std::uint32_t, 2>;  // of a hash, which whole would have each slot padded
  struct Slot {
    Halves hash{};
    RecordId first;
  };
  std::vector<Slot> table;
  const std::vector<std::uint32_t> splits = numberSplits(survey.dataset());
  survey.forEachRow([&](const AuditChunk& chunk, std::size_t row) {
    const std::string_view filename = chunk.catalog->filename(row);
    std::uint64_t hash = chunk.rows[row].sourceId;
    if (result.check == Check::FilenameDuplicate) hash = filename.empty() ? 0 : hashOfBytes(filename);
    if (hash == 0) return;
    hash += splits[chunk.catalog->shard];
    if (table.empty()) table.resize(std::size_t{survey.dataset().index.size()} * 4 / 3 + 1);
    std::size_t slot = hash % table.size();
    const auto held = [&] { return std::bit_cast<std::uint64_t>(table[slot].hash); };
    while (held() != 0 && held() != hash) slot = slot + 1 == table.size() ? 0 : slot + 1;
    if (held() == hash) return result.report(chunk.recordAt(row), table[slot].first.value);
    table[slot] = {std::bit_cast<Halves>(hash), chunk.recordAt(row)};
  });
}

void repeatedImages(const DatasetSurvey& survey, SurveyResult& result) {
  FirstInSplit byBytes;
  FirstInSplit byLook;
  // Two files can leak only if both say which split they are; otherwise their repeats are plain duplicates.
  const bool splitsKnown = std::ranges::count(numberSplits(survey.dataset()), 0) == 0;
  forEachLookalike(survey, [&](RecordId record, std::uint32_t split) {
    const RecordId same = byBytes(survey.images.sameBytes[record.value], splitsKnown ? split : 0, record);
    const RecordId alike = byLook(survey.images.sameLook[record.value], splitsKnown ? split : 0, record);
    if (result.check == Check::ImageDuplicate && same != record) result.report(record, same.value);
    if (result.check == Check::ImageNearDuplicate && same == record && alike != record)
      result.report(record, alike.value);
  });
}

void leakedImages(const DatasetSurvey& survey, SurveyResult& result) {
  constexpr std::uint32_t kTraining = 1;
  std::unordered_map<std::uint32_t, std::pair<RecordId, std::uint32_t>> firstHeldOut;
  forEachLookalike(survey, [&](RecordId record, std::uint32_t split) {
    if (split > kTraining) firstHeldOut.try_emplace(survey.images.sameLook[record.value], record, split);
  });
  forEachLookalike(survey, [&](RecordId record, std::uint32_t split) {
    const auto other = firstHeldOut.find(survey.images.sameLook[record.value]);
    if (split != 0 && other != firstHeldOut.end() && other->second.second != split)
      result.report(record, other->second.first.value);
  });
}

std::string wordRepeat(const CheckedRecord& record, const Finding& finding, const Norms& /*norms*/) {
  const std::string other = "record " + formatCount(finding.subject);
  switch (finding.check) {
    case Check::SourceIdDuplicate:
      return fmt::format("{} has the source id \"{}\" too, so evaluation takes the two for one image", other,
                         printable(record.text(record.rules.keys.sourceId), 80));
    case Check::FilenameDuplicate:
      return fmt::format("{} is called \"{}\" too, so tools that go by name confuse the two", other,
                         printable(record.annotations().filename, 80));
    case Check::ImageDuplicate: return fmt::format("{} has the same image, which so counts twice", other);
    case Check::ImageNearDuplicate: return fmt::format("{} has nearly the same picture, which so counts twice", other);
    default:
      const Dataset& dataset = record.dataset;
      return fmt::format("the same picture is {} in {}, whose scores will look better than they are", other,
                         printable(dataset.shards[dataset.index.place(RecordId(finding.subject)).shard].split));
  }
}

}  // namespace rl::checks
