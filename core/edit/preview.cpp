#include "core/edit/preview.h"

#include <algorithm>

#include "core/dataset/pass.h"
#include "core/edit/step_applier.h"

namespace rl {
namespace {

struct ChunkPreview {
  std::uint64_t matches = 0;
  std::vector<RecordId> firstMatches;
  std::uint64_t refusals = 0;
  std::string firstRefusal;
  IdentityUses names;
};

Result<std::vector<ChunkPreview>> previewChunks(const EditedDataset& source, const Step& step, bool withNames,
                                                std::size_t maxRecords, Job& job) {
  const auto& only = step.edit.records;
  const Pass pass{"Checking the edit", Pass::Records::All, only && !withNames ? &*only : nullptr};
  return mapChunks<ChunkPreview>(source, pass, job, [&](ChunkRecords& records, ChunkPreview& preview) {
    StepApplier applier(step, source.dataset());
    while (Record* record = records.next()) {
      const bool wasDropped = record->dropped;
      const std::string_view before = filenameOf(record->example, records.layout);
      const Result<bool> matched = applier.apply(*record);
      if (wasDropped && record->dropped) continue;
      if (!matched && preview.refusals++ == 0)
        preview.firstRefusal = fmt::format("record {}: {}", record->id.value, matched.error().message());
      if (matched.value_or(false) && preview.matches++ < maxRecords) preview.firstMatches.push_back(record->id);
      const std::string_view after = withNames ? filenameOf(record->example, records.layout) : "";
      if (!after.empty()) preview.names.push_back(IdentityUse::ofFilename(record->id, before, after));
    }
  });
}

void addRows(RecordReader& before, RecordReader& after, const Step& step, RecordId id, EditPreview& preview) {
  const Record& was = before.read(id, Payloads::Trust);
  const Record& is = after.read(id, Payloads::Trust);
  std::vector<FeatureChange> changes = compareExamples(was.example, is.example);
  if (was.dropped != is.dropped)
    changes = {{"", printable(filenameOf(was.example, step.before->layouts.forShard(was.place.shard))),
                is.dropped ? "dropped" : "restored"}};
  for (FeatureChange& change : changes) preview.rows.push_back({id, std::move(change)});
}

}  // namespace

Result<EditPreview> previewStep(const EditedDatasetPtr& source, const StepPtr& step, std::size_t maxRecords, Job& job) {
  RL_ASSIGN(std::vector<ChunkPreview> chunks,
            previewChunks(*source, *step, maxRecords > 0 && step->writesFilenames(), maxRecords, job));
  const EditedDatasetPtr edited = source->with(step);
  const auto before = source->reader();
  const auto after = edited->reader();
  EditPreview preview;
  std::vector<IdentityUses> names;
  std::size_t shown = 0;
  for (ChunkPreview& chunk : chunks) {
    preview.matches += chunk.matches;
    preview.refusals += chunk.refusals;
    if (preview.firstRefusal.empty()) preview.firstRefusal = chunk.firstRefusal;
    for (const RecordId id : chunk.firstMatches) {
      if (shown++ < maxRecords) addRows(*before, *after, *step, id, preview);
    }
    names.push_back(std::move(chunk.names));
  }
  const FilenameCollisions collisions = findCollisions(std::move(names), *edited);
  preview.collisions = collisions.records;
  preview.firstCollision = collisions.first;
  return preview;
}

Result<> checkStepApplies(const EditedDatasetPtr& source, const StepPtr& step, Job& job) {
  if (!step->traits.mayBeRefused) return {};
  if (const auto only = step->edit.onlyRecord()) {
    const auto reader = source->reader();
    Record& record = reader->read(*only, Payloads::Check);
    const Error refusal{ErrorCode::EditRefused, fmt::format("record {}", record.id.value)};
    if (!record.damage.empty()) return fail(refusal, "{}, so it can only be dropped", record.damage);
    if (record.example.kind() == PayloadKind::Other && step->traits.target != OpTraits::Target::AnyPayload)
      return fail(refusal, "it is not an Example, so it can only be dropped");
    const Result<bool> applied = StepApplier(*step, source->dataset()).apply(record);
    return applied ? Result<>() : fail(refusal, "{}", applied.error().message());
  }
  RL_ASSIGN(const EditPreview preview, previewStep(source, step, 0, job));
  if (preview.refusals > 1)
    return fail({ErrorCode::EditRefused}, "the edit cannot be applied to {}; the first is {}",
                countOf(preview.refusals, "record"), preview.firstRefusal);
  if (preview.refusals == 1) return fail({ErrorCode::EditRefused}, "{}", preview.firstRefusal);
  return {};
}

void forEachValue(std::vector<IdentityUses> parts, const std::function<void(std::span<const IdentityUse>)>& visit) {
  IdentityUses uses;
  for (IdentityUses& part : parts) std::ranges::copy(std::exchange(part, {}), std::back_inserter(uses));
  std::ranges::sort(uses);
  for (auto first = uses.begin(); first != uses.end();) {
    const auto end = std::find_if(first, uses.end(), [&](const IdentityUse& use) { return use.hash != first->hash; });
    visit({first, end});
    first = end;
  }
}

FilenameCollisions findCollisions(std::vector<IdentityUses> parts, const RecordSource& edited) {
  FilenameCollisions found;
  std::optional<RecordId> earliest;
  forEachValue(std::move(parts), [&](std::span<const IdentityUse> uses) {
    if (std::ranges::count(uses, uses.front().origin, &IdentityUse::origin) == std::ssize(uses)) return;
    found.records += uses.size();
    ++found.names;
    earliest = std::min(earliest.value_or(uses.front().record), uses.front().record);
  });
  if (!earliest) return found;
  const auto reader = edited.reader();
  const Record& first = reader->read(*earliest, Payloads::Trust);
  found.first = printable(filenameOf(first.example, edited.layoutOf(first)));
  return found;
}

}  // namespace rl
