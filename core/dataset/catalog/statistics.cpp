#include "core/dataset/catalog/statistics.h"

#include <algorithm>
#include <mutex>
#include <set>

namespace rl {
namespace {

/// Where only one name goes with an id, uses of the bare id are of that class.
void joinUnnamedToNamed(std::vector<ClassCount>& classes) {
  std::map<std::int64_t, std::vector<ClassCount*>> byId;
  for (ClassCount& each : classes) {
    if (each.id) byId[*each.id].push_back(&each);
  }
  for (auto& [id, pair] : byId) {
    std::ranges::sort(pair, {}, &ClassCount::name);
    if (pair.size() != 2 || !pair[0]->name.empty()) continue;
    pair[1]->boxes += std::exchange(pair[0]->boxes, 0);
    pair[1]->imageLabels += std::exchange(pair[0]->imageLabels, 0);
    pair[1]->records += pair[0]->records;
    pair[1]->alsoUnnamed = true;
  }
  std::erase_if(classes, [](const ClassCount& each) { return each.uses() == 0; });
}

void listClasses(const Tally& tally, const LabelMaps& labelMaps, Statistics& statistics) {
  std::set<std::string> seen;
  for (const auto& [title, counted] : tally.classes) {
    ClassCount each{std::nullopt, counted.name, counted.boxes, counted.imageLabels, counted.records};
    const auto commonest = std::ranges::max_element(counted.usesById, {}, [](const auto& uses) { return uses.second; });
    if (commonest != counted.usesById.end()) each.id = commonest->first;
    for (const LabelMapPtr& map : labelMaps.maps) {
      const LabelClass* known = map->findName(each.name);
      if (!known) continue;
      seen.insert(known->title());
      if (!each.id || counted.usesById.contains(known->id)) each.id = known->id;
    }
    statistics.classes.push_back(std::move(each));
  }
  joinUnnamedToNamed(statistics.classes);
  std::ranges::stable_sort(statistics.classes, std::greater(), &ClassCount::uses);
  for (const LabelMapPtr& map : labelMaps.maps) {
    for (const LabelClass& known : map->classes()) {
      if (seen.insert(known.title()).second) statistics.unusedClasses.push_back({known.id, known.title()});
    }
  }
}

}  // namespace

void StatisticsSum::add(std::size_t shard, const Tally& part) {
  recordsByShard_[shard] += part.records;
  bySplit_[source_.dataset().shards[shard].split].add(part);
}

Statistics StatisticsSum::finish() const {
  Statistics statistics{.recordsByShard = recordsByShard_};
  for (std::size_t shard = 0; shard < recordsByShard_.size(); ++shard)
    statistics.recordsBySplit[source_.dataset().shards[shard].split] += recordsByShard_[shard];
  Tally all;
  for (const auto& [split, tally] : bySplit_) {
    all.add(tally);
    for (const auto& [title, each] : tally.classes)
      statistics.usesBySplit[split][title] = each.boxes + each.imageLabels;
  }
  static_cast<RecordCounts&>(statistics) = all;
  listClasses(all, source_.schema()->labelMaps, statistics);
  return statistics;
}

std::uint64_t Statistics::usesIn(const std::string& split, const ClassCount& each) const {
  const auto uses = usesBySplit.find(split);
  const auto of = [&](const std::string& title) {
    return uses != usesBySplit.end() && uses->second.contains(title) ? uses->second.at(title) : 0;
  };
  return of(each.title()) + (each.alsoUnnamed ? of(classTitle(each.id, {})) : 0);
}

void Statistics::addColoursTo(ClassColours& colours) const {
  for (const ClassCount& each : classes) {
    colours.add(displayTitle({each.id, each.name}));
    if (each.alsoUnnamed) colours.set(displayTitle({each.id, {}}), colours[displayTitle({each.id, each.name})]);
  }
}

Statistics computeStatistics(const Catalog& catalog) {
  StatisticsSum sum(*catalog.source);
  for (const auto& chunk : catalog.chunks) sum.add(chunk->shard, chunk->tally);
  return sum.finish();
}

Result<Statistics> scanStatistics(const RecordSource& source, const RecordSet* only, const Catalog* cached, Job& job) {
  StatisticsSum sum(source);
  std::mutex mutex;
  RL_TRY(scanCatalog(source, cached, job, [&](std::size_t, const CatalogChunk& chunk) {
    const Tally part = only || chunk.tally.empty() ? Tally::of(chunk, only) : chunk.tally;
    const std::scoped_lock lock(mutex);
    sum.add(chunk.shard, part);
  }));
  return sum.finish();
}

}  // namespace rl
