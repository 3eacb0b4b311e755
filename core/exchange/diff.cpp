#include "core/exchange/diff.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace rl {
namespace {

struct Digest {
  RecordId id;
  std::uint64_t name = 0;  // 0 without a filename
  std::uint64_t content = 0;
  std::uint64_t contentButName = 0;
  bool present = false;
  bool damaged = false;
};

Digest digestOf(Record& record, const Layout& layout) {
  if (record.example.kind() == PayloadKind::Other)
    return {record.id, 0, hashOfBytes(record.example.payload()), 0, true};
  const std::string_view name = filenameOf(record.example, layout);
  const std::uint64_t ofName = name.empty() ? 0 : hashOfBytes(name);
  const FeatureView* feature = record.example.find(layout[Role::Filename]);
  if (ofName != 0 && feature && feature->size() == 1) record.example.remove(layout[Role::Filename]);
  const std::uint64_t ofRest = hashOfMeaning(record.example);
  return {record.id, ofName, ofRest + ofName, ofRest, true};
}

Result<std::vector<Digest>> digestRecords(DiffSide side, DatasetDiff& diff, Job& job) {
  const RecordIndex& index = side.source.dataset().index;
  std::vector<Digest> digests(index.size());
  RL_TRY(forEachChunk(side.source, job, "Comparing", {}, [&](RecordReader& reader, std::size_t chunk) -> Result<> {
    for (auto [id, end] = index.recordsOfChunk(chunk); id < end; ++id) {
      if (side.only && !side.only->contains(id)) continue;
      Record& record = reader.read(id, Payloads::Check);
      digests[id.value].damaged = !record.damage.empty() && !record.dropped;
      if (!record.damage.empty() || record.dropped) continue;
      digests[id.value] = digestOf(record, side.source.layout());
    }
    return {};
  }));
  diff.damaged += static_cast<std::uint64_t>(std::ranges::count(digests, true, &Digest::damaged));
  std::erase_if(digests, [](const Digest& digest) { return !digest.present; });
  return digests;
}

using DigestPair = std::pair<const Digest*, const Digest*>;

/// A record that went and one that came, alike in all but their names, are one record renamed.
void joinRenames(std::vector<DigestPair>& pairs) {
  std::multimap<std::uint64_t, DigestPair*> arrivals;
  for (DigestPair& pair : pairs) {
    if (!pair.first && pair.second->name != 0) arrivals.emplace(pair.second->contentButName, &pair);
  }
  for (DigestPair& pair : pairs) {
    if (!pair.first || pair.second) continue;
    const auto arrival = arrivals.lower_bound(pair.first->contentButName);
    if (arrival == arrivals.end() || arrival->first != pair.first->contentButName) continue;
    std::swap(pair.second, arrival->second->second);
    arrivals.erase(arrival);
  }
  std::erase(pairs, DigestPair());
}

std::vector<DigestPair> pairUp(const std::vector<Digest>& before, const std::vector<Digest>& after) {
  struct NameUses {
    std::uint32_t before = 0;
    std::uint32_t after = 0;
    const Digest* partner = nullptr;
  };
  std::unordered_map<std::uint64_t, NameUses> names;
  for (const Digest& digest : before) ++names[digest.name].before;
  for (const Digest& digest : after) {
    ++names[digest.name].after;
    names[digest.name].partner = &digest;
  }
  // Names mean nothing if only one side has them.
  const bool named = names[0].before < before.size() && names[0].after < after.size();
  const auto isUnique = [&](const Digest& digest) {
    return named && digest.name != 0 && names[digest.name].before <= 1 && names[digest.name].after <= 1;
  };

  std::vector<DigestPair> pairs;
  auto byPosition = after.begin();
  for (const Digest& digest : before) {
    if (isUnique(digest)) {
      pairs.emplace_back(&digest, names[digest.name].partner);
      continue;
    }
    byPosition = std::find_if_not(byPosition, after.end(), isUnique);
    pairs.emplace_back(&digest, byPosition == after.end() ? nullptr : &*byPosition++);
  }
  for (auto digest = after.begin(); digest != after.end(); ++digest) {
    if (isUnique(*digest) ? names[digest->name].before == 0 : digest >= byPosition)
      pairs.emplace_back(nullptr, &*digest);
  }
  joinRenames(pairs);
  return pairs;
}

}  // namespace

Result<DatasetDiff> diffDatasets(DiffSide before, DiffSide after, std::size_t maxDifferences, Job& job) {
  DatasetDiff diff;
  RL_ASSIGN(const std::vector<Digest> ours, digestRecords(before, diff, job));
  RL_ASSIGN(const std::vector<Digest> theirs, digestRecords(after, diff, job));
  const auto beforeReader = before.source.reader();
  const auto afterReader = after.source.reader();
  for (const auto& [was, is] : pairUp(ours, theirs)) {
    const bool same = was && is && was->content == is->content;
    ++(same ? diff.same : !was ? diff.added : !is ? diff.removed : diff.changed);
    if (same || diff.differences.size() >= maxDifferences) continue;
    if (job.stopRequested()) return cancelled();
    RecordDifference& difference = diff.differences.emplace_back();
    const Record* old = was ? &beforeReader->read(*(difference.before = was->id), Payloads::Trust) : nullptr;
    const Record* now = is ? &afterReader->read(*(difference.after = is->id), Payloads::Trust) : nullptr;
    difference.filename =
        old ? filenameOf(old->example, before.source.layout()) : filenameOf(now->example, after.source.layout());
    if (old && now && old->example.kind() != PayloadKind::Other && now->example.kind() != PayloadKind::Other) {
      difference.changes = compareExamples(old->example, now->example);
    }
  }
  return diff;
}

}  // namespace rl
