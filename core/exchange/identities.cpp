#include "core/exchange/identities.h"

#include <algorithm>
#include <map>

#include "core/dataset/open/shard_name.h"
#include "core/example/compare.h"
#include "core/exchange/kept_records.h"
#include "core/layout/annotations.h"
#include "core/layout/companion_keys.h"

namespace rl {
namespace {

/// A value that a record has, and where it had it from.
struct IdentityUse {
  std::uint64_t hash = 0;
  RecordId record;
  std::uint64_t origin = 0;

  auto operator<=>(const IdentityUse&) const = default;
};

struct IdentityUses {
  std::vector<IdentityUse> uses;
  std::int64_t highestNumber = 0;
};

/// Calls `visit` with the uses of each value, in the order of their records.
void forEachValue(std::vector<IdentityUses> parts, const std::function<void(std::span<const IdentityUse>)>& visit) {
  std::vector<IdentityUse> uses;
  for (IdentityUses& part : parts) std::ranges::copy(std::exchange(part.uses, {}), std::back_inserter(uses));
  std::ranges::sort(uses);
  for (auto first = uses.begin(); first != uses.end();) {
    const auto end = std::find_if(first, uses.end(), [&](const IdentityUse& use) { return use.hash != first->hash; });
    visit({first, end});
    first = end;
  }
}

bool mayChangeFilenames(const StepPtr& step) {
  const std::string& key = step->after->layouts.main()[Role::Filename];
  return !key.empty() && std::visit(Overloaded{[&](const op::RegexReplace& op) { return op.key == key; },
                                               [&](const op::SetFeature& op) { return op.key == key; },
                                               [](const auto&) { return false; }},
                                    step->edit.op);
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

}  // namespace

Result<> reportFilenameCollisions(const EditedDataset& source, const ExportOptions& options, ExportReport& report,
                                  Job& job) {
  if (std::ranges::none_of(source.steps(), mayChangeFilenames)) return {};
  const auto note = [&](IdentityUses& part, const Record& record) {
    thread_local Example unedited;
    const std::string_view name = filenameOf(record.example, source.mainLayout());
    if (name.empty()) return;
    unedited.parse(record.stored.payload);
    const std::string_view before = filenameOf(unedited, source.startSchema()->layouts.main());
    part.uses.push_back({hashOfBytes(name), record.id, before.empty() ? record.id.value : hashOfBytes(before)});
  };
  RL_ASSIGN(auto parts, surveyKeptRecords<IdentityUses>(source, options, "Comparing filenames", job, note));
  std::uint64_t names = 0;
  std::optional<RecordId> earliest;
  forEachValue(std::move(parts), [&](std::span<const IdentityUse> uses) {
    if (std::ranges::count(uses, uses.front().origin, &IdentityUse::origin) == std::ssize(uses)) return;
    report.filenameCollisions += uses.size();
    ++names;
    earliest = std::min(earliest.value_or(uses.front().record), uses.front().record);
  });
  if (!earliest) return {};
  const auto reader = source.reader();
  report.warnings.push_back(fmt::format(
      "the edits make filenames collide: {} now share {}{} \"{}\"", countOf(report.filenameCollisions, "record"),
      countOf(names, "filename"), names > 1 ? ", such as" : ",",
      printable(filenameOf(reader->read(*earliest, Payloads::Trust).example, source.mainLayout()))));
  return {};
}

Result<EditedDatasetPtr> withDistinctSourceIds(const EditedDatasetPtr& source, const ExportOptions& options,
                                               ExportReport& report, Job& job) {
  const std::string key = CompanionKeys(source->mainLayout()).sourceId;
  const std::vector<std::uint64_t> groups = numberJoinedGroups(source->dataset(), options);
  if (key.empty() || groups.empty()) return source;
  const auto note = [&](IdentityUses& part, const Record& record) {
    constexpr std::int64_t kRoomToCountOn = 1'000'000'000'000'000'000;
    const FeatureView* feature = record.example.find(key);
    if (!feature || feature->size() == 0 || feature->firstBytes() == "") return;
    // Trainers parse the text, so "07" and 7 are one id.
    const auto number = feature->kind() == FeatureKind::Int64 ? std::get<IntValues>(feature->values()).front()
                                                              : parseInt(feature->firstBytes().value_or(""));
    if (number < kRoomToCountOn) part.highestNumber = std::max(part.highestNumber, number.value_or(0));
    const std::uint64_t hash = number ? static_cast<std::uint64_t>(*number) : hashOfBytes(feature->encodedList());
    if (const std::uint64_t group = groups[record.place.shard]) part.uses.push_back({hash, record.id, group});
  };
  RL_ASSIGN(auto parts, surveyKeptRecords<IdentityUses>(*source, options, "Comparing source ids", job, note));
  Edit edit{op::FixFindings{Check::SourceIdDuplicate, Fix::Renumber}};
  for (const IdentityUses& part : parts)
    edit.resolved.firstNumber = std::max(edit.resolved.firstNumber, part.highestNumber + 1);
  std::vector<RecordId> repeats;
  forEachValue(std::move(parts), [&](std::span<const IdentityUse> uses) {
    for (const IdentityUse& use : uses) {
      if (use.origin != uses.front().origin) repeats.push_back(use.record);
    }
  });
  if (repeats.empty()) return source;
  std::ranges::sort(repeats);
  RecordSet renumbered;
  for (const RecordId id : repeats) renumbered.insert(id);
  edit.resolved.found = {{Check::SourceIdDuplicate, std::move(renumbered)}};
  report.newSourceIds = repeats.size();
  report.warnings.push_back(fmt::format("the files that are joined use the same source ids, so {} a new one",
                                        countOf(repeats.size(), "record gets", "records get")));
  EditResolver resolver(*source, {}, nullptr, job);
  RL_TRY(resolver.add(std::move(edit)));
  return resolver.result();
}

}  // namespace rl
