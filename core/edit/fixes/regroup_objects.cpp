#include <unordered_map>

#include "core/dataset/pass.h"
#include "core/edit/changes/taken_objects.h"
#include "core/edit/fixes/fix.h"
#include "core/example/compare.h"

namespace rl {
namespace {

using Taken = std::vector<TakenObjects>;

/// What `make(record, layout)` gives for each of the records, in order. It may give nothing.
template <typename Item, typename Make>
Result<std::vector<Item>> collect(const RecordSource& source, const RecordSet& records, Job& job, Make make) {
  const auto fill = [&](ChunkRecords& chunk, std::vector<Item>& part) {
    while (const Record* record = chunk.next()) {
      if (std::optional<Item> item = make(*record, chunk.layout)) part.push_back(std::move(*item));
    }
  };
  RL_ASSIGN(auto parts, mapChunks<std::vector<Item>>(source, {.stage = "Reading boxes", .only = &records}, job, fill));
  std::vector<Item> all;
  for (std::vector<Item>& part : parts) std::ranges::move(part, std::back_inserter(all));
  return all;
}

/// False, changing nothing, unless the two have the same lists, which would otherwise fall out of step.
bool appendObjects(TakenObjects& to, const TakenObjects& from, const Layout& layout) {
  Example ours;
  Example theirs;
  const auto isAlike = [](const auto& a, const auto& b) {
    return a.key == b.key && a.value.kind() == b.value.kind() && (a.value.size() == 0) == (b.value.size() == 0);
  };
  if (!ours.parse(to.lists) || !theirs.parse(from.lists) ||
      !std::ranges::equal(ours.features(), theirs.features(), isAlike))
    return false;
  for (const auto& [key, more] : theirs.features()) {
    FeatureValues values = ours.find(key)->values();
    const FeatureValues added = more.values();
    if (key == layout[Role::ObjectCount]) {
      putNumber(values, 0, FrameFeatures{ours}.number(key) + more.firstNumber().value_or(0));
    } else {
      visitList(values,
                [&]<typename List>(List& list) { std::ranges::copy(std::get<List>(added), std::back_inserter(list)); });
    }
    ours.set(key, values);
  }
  std::string joined;
  ours.serialize(joined);
  to.lists = std::move(joined);
  return true;
}

/// The first record of each image in a split gets the objects of the others. Those get no lists, and are dropped.
Result<Taken> gatherByImage(const RecordSource& source, const RecordSet& records, Job& job) {
  using Image = std::tuple<std::uint64_t, std::string_view, const Layout*, const LabelMap*>;
  using Owner = std::pair<Image, TakenObjects>;
  const auto describe = [&](const Record& record, const Layout& layout) -> std::optional<Owner> {
    const std::uint64_t image = hashOfImage(record.example, layout);
    if (image == 0 || countObjects({record.example}, layout) == 0 || !sliceObjectLists({record.example}, layout))
      return std::nullopt;
    const std::size_t shard = record.place.shard;
    return Owner{
        {image, source.dataset().shards[shard].split, &layout, source.schema()->labelMaps.forShard(shard).objects},
        ownObjectsOf(record, layout)};
  };
  RL_ASSIGN(std::vector<Owner> owners, collect<Owner>(source, records, job, describe));
  std::map<Image, TakenObjects*> firstOf;
  std::set<TakenObjects*> changed;  // which orders them by record
  for (auto& [image, own] : owners) {
    const auto [first, isNew] = firstOf.try_emplace(image, &own);
    if (isNew || !appendObjects(*first->second, own, *std::get<const Layout*>(image))) continue;
    own.lists.clear();
    changed.insert({first->second, &own});
  }
  Taken taken;
  for (TakenObjects* each : changed) taken.push_back(std::move(*each));
  return taken;
}

/// Of the record's first box, of its first two, and so on.
std::vector<std::uint64_t> hashesOfOpenings(const Record& record, const Layout& layout) {
  AnnotationReader reader;
  std::vector<std::uint64_t> hashes;
  Layout asStored = layout;
  asStored.boxUnits = BoxUnits::Fractions;  // pixels would be divided by another size in each record
  for (const Object& each : reader.read(record.example, asStored, {}).objects) {
    const std::uint64_t before = hashes.empty() ? 0 : hashes.back();
    hashes.push_back(before * 31 + hashOfBytes({reinterpret_cast<const char*>(&each.box), sizeof(Box)}));
  }
  return hashes;
}

TakenObjects objectsFrom(std::size_t first, const Record& record, const Layout& layout) {
  TakenObjects own = ownObjectsOf(record, layout);
  Record lists;
  lists.example.parse(own.lists);
  PendingChanges pending;
  const Mask doomed = maskOf(countObjects({record.example}, layout), [&](std::size_t i) { return i < first; });
  if (removeObjects(lists, layout, doomed, pending)) pending.commit(lists);
  TakenObjects rest{own.record};
  lists.example.serialize(rest.lists);
  return rest;
}

/// A record's own boxes follow the longest opening that is all of another's. That holds however they were dealt to
/// files.
Result<Taken> gatherOwnBoxes(const RecordSource& source, const RecordSet& records, Job& job) {
  using Whole = std::pair<std::uint64_t, RecordId>;
  const auto hashWhole = [](const Record& record, const Layout& layout) {
    const std::vector<std::uint64_t> hashes = hashesOfOpenings(record, layout);
    return hashes.empty() ? std::nullopt : std::optional(Whole{hashes.back(), record.id});
  };
  RL_ASSIGN(const std::vector<Whole> wholes, collect<Whole>(source, records, job, hashWhole));
  const std::unordered_map<std::uint64_t, RecordId> firstWith(wholes.begin(), wholes.end());
  return collect<TakenObjects>(source, records, job, [&](const Record& record, const Layout& layout) {
    std::vector<std::uint64_t> hashes = hashesOfOpenings(record, layout);
    const auto isAnothers = [&](std::uint64_t hash) {
      return firstWith.contains(hash) && firstWith.at(hash) != record.id;
    };
    while (!hashes.empty() && !isAnothers(hashes.back())) hashes.pop_back();
    return hashes.empty() ? std::nullopt : std::optional(objectsFrom(hashes.size(), record, layout));
  });
}

Result<bool> takeGathered(const FixApplying& fix) {
  const TakenObjects* taken = findTaken(fix.applier.step.edit, fix.record.id);
  if (!taken) return false;
  if (taken->lists.empty()) return !std::exchange(fix.record.dropped, true);
  return takeObjects(fix.record, fix.layout, *taken, fix.applier.pending).map([] { return true; });
}

}  // namespace

const FixInfo fixes::kJoinRecords{.name = "join-records",
                                  .title = "Join the records of each image",
                                  .mends = {{Check::RecordPerBox, Usual}},
                                  .wholeDataset = true,
                                  .gather = gatherByImage,
                                  .apply = takeGathered};

const FixInfo fixes::kKeepOwnBoxes{.name = "keep-own-boxes",
                                   .title = "Keep each image's own boxes",
                                   .mends = {{Check::BoxesAccumulate, Usual}},
                                   .wholeDataset = true,
                                   .gather = gatherOwnBoxes,
                                   .apply = takeGathered};

}  // namespace rl
