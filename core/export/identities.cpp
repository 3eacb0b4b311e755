#include "core/export/identities.h"

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

#include "core/dataset/open/shard_name.h"
#include "core/edit/ops/ops.h"
#include "core/edit/preview.h"
#include "core/example/compare.h"
#include "core/layout/annotations.h"
#include "core/layout/companion_keys.h"

namespace rl {
namespace {

struct SourceIds {
  IdentityUses uses;
  std::int64_t highestNumber = 0;

  static void fields(auto& pack, auto& ids) { pack(ids.uses, ids.highestNumber); }
};

RecordSet setOfRecords(std::vector<RecordId> records) {
  std::ranges::sort(records);
  RecordSet set;
  for (const RecordId id : records) set.insert(id);
  return set;
}

constexpr int kRecordBits = 32;

/// The records whose marks have the hash of another's. Sorting millions of marks would take a tenth of the export, so a
/// table of bits first rules out most.
RecordSet findLookalikes(std::span<const ExportTally> written) {
  std::size_t count = 1;
  for (const ExportTally& file : written) count += file.filenames.size();
  std::vector<bool> taken(std::bit_ceil(count * 16));
  std::vector<bool> shared(taken.size());
  const auto slotOf = [mask = taken.size() - 1](std::uint64_t mark) { return (mark >> kRecordBits) & mask; };
  const auto marks = written | std::views::transform(&ExportTally::filenames) | std::views::join;
  for (const std::uint64_t mark : marks) (taken[slotOf(mark)] ? shared : taken)[slotOf(mark)] = true;
  std::vector<IdentityUses> suspects(1);
  for (const std::uint64_t mark : marks) {
    if (shared[slotOf(mark)]) suspects.front().push_back({mark >> kRecordBits, RecordId(mark)});
  }
  std::vector<RecordId> alike;
  forEachValue(std::move(suspects), [&](std::span<const IdentityUse> uses) {
    if (uses.size() > 1) std::ranges::transform(uses, std::back_inserter(alike), &IdentityUse::record);
  });
  return setOfRecords(std::move(alike));
}

/// For each shard, a number for the files among which its ids are distinct: its split, or else its set of shards. Zero
/// where the export joins it with no others.
std::vector<std::uint64_t> numberJoinedGroups(const Dataset& dataset, const ExportOptions& options) {
  std::map<std::string, std::uint64_t> groups;
  std::vector<std::uint64_t> numbers;
  for (const Shard& shard : dataset.shards) {
    const bool joined = !options.splits.empty() || (options.rearranges() && shard.split.empty());
    const std::string group =
        shard.split.empty() ? (shard.name.parent() / shardPatternOf(shard.name)).text() + '/' : shard.split;
    numbers.push_back(joined ? groups.try_emplace(group, groups.size() + 1).first->second : 0);
  }
  return groups.size() > 1 ? numbers : std::vector<std::uint64_t>();
}

constexpr std::uint64_t kArrived = std::uint64_t{1} << 32;  // added to the origin of a record that has moved

/// A record that has moved gives way to one that was there.
std::vector<RecordId> findRepeatedIds(std::vector<IdentityUses> all) {
  std::vector<RecordId> repeats;
  forEachValue(std::move(all), [&](std::span<const IdentityUse> uses) {
    const auto stayed = std::ranges::find_if(uses, [&](const IdentityUse& use) { return use.origin < kArrived; });
    for (const IdentityUse& use : uses) {
      if (use.origin != (stayed == uses.end() ? uses.front() : *stayed).origin) repeats.push_back(use.record);
    }
  });
  return repeats;
}

}  // namespace

std::uint64_t markOfFilename(std::string_view filename, RecordId record) {
  return hashOfBytes(filename) << kRecordBits | record.value;
}

Result<> reportFilenameCollisions(Export& run, std::span<const ExportTally> written) {
  const EditedDataset& source = *run.source;
  const ExportOptions lookalikes{.only = findLookalikes(written)};
  if (lookalikes.only->empty()) return {};
  const auto note = [&](IdentityUses& part, const Record& record) {
    thread_local Example unedited;
    const std::string_view name = filenameOf(record.example, source.layoutOf(record));
    unedited.parse(record.stored.payload);
    const std::string_view before = filenameOf(unedited, source.startSchema()->layouts.forShard(record.place.shard));
    part.push_back(IdentityUse::ofFilename(record.id, before, name));
  };
  RL_ASSIGN(auto parts, surveyKeptRecords<IdentityUses>(source, lookalikes, "Comparing filenames", run.job, note));
  const auto [records, names, first] = findCollisions(std::move(parts), source);
  if (records == 0) return {};
  run.report.filenameCollisions += records;
  run.report.warnings.push_back(fmt::format("the edits make filenames collide: {} now share {}{} \"{}\"",
                                            countOf(records, "record"), countOf(names, "filename"),
                                            names > 1 ? ", such as" : ",", first));
  return {};
}

Result<> makeSourceIdsDistinct(Export& run, std::vector<std::string>& warnings) {
  const Layouts& layouts = run.source->schema()->layouts;
  const auto keys = listOf(layouts.all(), [](const Layout& layout) { return CompanionKeys(layout).sourceId; });
  const std::vector<std::uint64_t> groups = numberJoinedGroups(run.dataset(), run.options);
  const bool byMoves = run.movesRecords() && run.options.splits.empty();
  if ((groups.empty() && !byMoves) || std::ranges::all_of(keys, &std::string::empty)) return {};
  const auto note = [&](SourceIds& part, const Record& record) {
    constexpr std::int64_t kRoomToCountOn = 1'000'000'000'000'000'000;
    const std::size_t layout = layouts.indexOf(record.place.shard);
    const FeatureView* feature = FrameFeatures{record.example}.find(keys[layout]);
    if (!feature || feature->size() == 0 || feature->firstBytes() == "") return;
    // Trainers parse the text, so "07" and 7 are one id.
    const auto number = feature->kind() == FeatureKind::Int64 ? std::get<IntValues>(feature->values()).front()
                                                              : parseInt(feature->firstBytes().value_or(""));
    if (number < kRoomToCountOn) part.highestNumber = std::max(part.highestNumber, number.value_or(0));
    const std::uint64_t hash = number ? static_cast<std::uint64_t>(*number) : hashOfBytes(feature->encodedList());
    // Files of two layouts are never joined, so their ids may be alike.
    const std::uint64_t group = groups.empty() ? 0 : groups[record.place.shard];
    if (group == 0 && !byMoves) return;
    const std::uint64_t ofSplit = byMoves ? hashOfBytes(record.splitIn(run.dataset())) : 0;
    const std::uint64_t origin = byMoves && !record.movedTo.empty() ? kArrived + record.place.shard : group;
    part.uses.push_back({hash + (layout << 48) + ofSplit, record.id, origin});
  };
  RL_ASSIGN(auto parts, surveyKeptRecords<SourceIds>(*run.source, run.options, "Comparing source ids", run.job, note));
  Edit edit{op::FixFindings{Check::SourceIdDuplicate, Fix::Renumber}};
  std::vector<IdentityUses> all;
  for (SourceIds& part : parts) {
    edit.resolved.firstNumber = std::max(edit.resolved.firstNumber, part.highestNumber + 1);
    all.push_back(std::move(part.uses));
  }
  std::vector<RecordId> repeats = findRepeatedIds(std::move(all));
  if (repeats.empty()) return {};
  run.report.newSourceIds = repeats.size();
  warnings.push_back(fmt::format("the files that are joined use the same source ids, so {} a new one",
                                 countOf(repeats.size(), "record gets", "records get")));
  edit.resolved.found = {{Check::SourceIdDuplicate, setOfRecords(std::move(repeats))}};
  RL_TRY(run.addStep(std::move(edit)));
  return {};
}

}  // namespace rl
