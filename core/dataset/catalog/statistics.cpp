#include "core/dataset/catalog/statistics.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "core/dataset/parts/shared_pass.h"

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

void forEachSplitIn(const CatalogChunk& chunk, const Dataset& dataset, const RecordSet* only, const ClassTest& counts,
                    const std::function<void(const std::string&, const Tally&)>& visit) {
  const std::string& ofFile = dataset.shards[chunk.shard].split;
  if (chunk.moved.empty())
    return only || counts || chunk.tally.empty() ? visit(ofFile, Tally::of(chunk, only, counts))
                                                 : visit(ofFile, chunk.tally);
  RecordSet stayed({chunk.first, chunk.first + chunk.rows.size()});
  if (only) stayed = stayed.within(*only);
  for (const auto& [split, records] : chunk.moved) {
    const RecordSet moved = records.within(stayed);
    visit(split, Tally::of(chunk, &moved, counts));
    stayed.erase(moved);
  }
  visit(ofFile, Tally::of(chunk, &stayed, counts));
}

void StatisticsSum::add(std::size_t shard, const std::string& split, const Tally& part) {
  recordsByShard_[shard] += part.records;
  bySplit_[split].add(part);
}

void StatisticsSum::add(const CatalogChunk& chunk, const RecordSet* only, const ClassTest& counts) {
  forEachSplitIn(chunk, source_.dataset(), only, counts,
                 [&](const std::string& split, const Tally& part) { add(chunk.shard, split, part); });
}

Statistics StatisticsSum::finish() const {
  Statistics statistics{.recordsByShard = recordsByShard_};
  for (const Shard& shard : source_.dataset().shards) statistics.recordsBySplit.try_emplace(shard.split);
  Tally all;
  for (const auto& [split, tally] : bySplit_) {
    all.add(tally);
    statistics.recordsBySplit[split] = tally.records;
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
  for (const auto& chunk : catalog.chunks) sum.add(*chunk);
  return sum.finish();
}

Result<Statistics> scanStatistics(const RecordSource& source, const RecordSet* only, const Catalog* cached, Job& job,
                                  const ClassTest& counts) {
  const auto scan = [&]() -> Result<Statistics> {
    StatisticsSum sum(source);
    std::mutex mutex;
    RL_TRY(scanCatalog(source, cached, job, [&](std::size_t, const CatalogChunk& chunk) {
      forEachSplitIn(chunk, source.dataset(), only, counts, [&](const std::string& split, const Tally& part) {
        const std::scoped_lock lock(mutex);
        sum.add(chunk.shard, split, part);
      });
    }));
    return sum.finish();
  };
  if (counts || !divisionOf(source)) return scan();
  return workOnce<Statistics>(source, "statistics", packed(only ? std::optional(*only) : std::nullopt), scan);
}

}  // namespace rl
