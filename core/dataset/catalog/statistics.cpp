#include "core/dataset/catalog/statistics.h"

#include <algorithm>
#include <mutex>
#include <set>

namespace rl {

/// Statistics in the making. Those of different chunks can be added up.
class Tally {
 public:
  Tally() = default;
  Tally(const CatalogChunk& chunk, const Dataset& dataset, const RecordSet* only) {
    std::vector<ClassTally*> tallies;
    for (const ClassVariant& variant : chunk.classes) tallies.push_back(&classes_[variant.title()]);
    std::vector<std::uint64_t> uses(chunk.classes.size());
    statistics_.spread.add(chunk, dataset.shards[chunk.shard].split, only);
    for (std::size_t row = 0; row < chunk.rows.size(); ++row) {
      const RecordId id = chunk.first + row;
      if (only && !only->contains(id)) continue;
      if (chunk.rows[row].dropped) {
        ++statistics_.dropped;
        continue;
      }
      addRow(chunk, row);
      const auto count = [&](const auto& variants, std::uint64_t ClassCount::* field) {
        for (const std::uint32_t variant : variants) {
          ClassTally& tally = *tallies[variant];
          ++uses[variant];
          ++(tally.count.*field);
          if (std::exchange(tally.lastRecord, id) != id) ++tally.count.records;
        }
      };
      count(chunk.classesOfObjects(row), &ClassCount::boxes);
      count(chunk.classesOfImage(row), &ClassCount::imageLabels);
    }
    for (std::size_t variant = 0; variant < uses.size(); ++variant) {
      tallies[variant]->count.name = chunk.classes[variant].name;
      if (chunk.classes[variant].id) tallies[variant]->usesById[*chunk.classes[variant].id] += uses[variant];
    }
    recordsByShard_[chunk.shard] = statistics_.records;
  }

  void add(const Tally& other) {
    const Statistics& more = other.statistics_;
    for (const auto field : {&Statistics::records, &Statistics::boxes, &Statistics::edited, &Statistics::dropped})
      statistics_.*field += more.*field;
    for (const auto& [shard, records] : other.recordsByShard_) recordsByShard_[shard] += records;
    for (const auto& [boxes, records] : more.recordsByBoxCount) statistics_.recordsByBoxCount[boxes] += records;
    for (const auto& [size, records] : more.recordsBySize) statistics_.recordsBySize[size] += records;
    statistics_.spread.add(more.spread);
    for (const auto& [title, theirs] : other.classes_) {
      ClassTally& ours = classes_[title];
      ours.count.name = theirs.count.name;
      for (const auto field : {&ClassCount::boxes, &ClassCount::imageLabels, &ClassCount::records})
        ours.count.*field += theirs.count.*field;
      for (const auto& [id, uses] : theirs.usesById) ours.usesById[id] += uses;
    }
  }

  Statistics finish(const RecordSource& source) {
    const LabelMaps& labelMaps = source.schema()->labelMaps;
    std::set<std::string> seen;
    for (auto& [title, tally] : classes_) {
      if (tally.count.uses() == 0) continue;
      const auto commonest = std::ranges::max_element(tally.usesById, {}, [](const auto& each) { return each.second; });
      if (commonest != tally.usesById.end()) tally.count.id = commonest->first;
      for (const LabelMapPtr& map : labelMaps.maps) {
        const LabelClass* known = map->findName(tally.count.name);
        if (!known) continue;
        seen.insert(known->title());
        if (!tally.count.id || tally.usesById.contains(known->id)) tally.count.id = known->id;
      }
      statistics_.classes.push_back(std::move(tally.count));
    }
    joinUnnamedToNamed();
    std::ranges::stable_sort(statistics_.classes, std::greater(), &ClassCount::uses);
    for (const LabelMapPtr& map : labelMaps.maps) {
      for (const LabelClass& known : map->classes()) {
        if (seen.insert(known.title()).second) statistics_.unusedClasses.push_back({known.id, known.title()});
      }
    }
    const std::vector<Shard>& shards = source.dataset().shards;
    for (std::size_t i = 0; i < shards.size(); ++i)
      statistics_.recordsBySplit[shards[i].split] += statistics_.recordsByShard.emplace_back(recordsByShard_[i]);
    return std::move(statistics_);
  }

 private:
  struct ClassTally {
    ClassCount count;
    std::map<std::int64_t, std::uint64_t> usesById;
    std::optional<RecordId> lastRecord;
  };

  /// Where only one name goes with an id, uses of the bare id are of that class.
  void joinUnnamedToNamed() {
    std::map<std::int64_t, std::vector<ClassCount*>> byId;
    for (ClassCount& each : statistics_.classes) {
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
    std::erase_if(statistics_.classes, [](const ClassCount& each) { return each.uses() == 0; });
  }

  void addRow(const CatalogChunk& chunk, std::size_t row) {
    const CatalogChunk::Row& facts = chunk.rows[row];
    const std::size_t boxes = chunk.classesOfObjects(row).size();
    ++statistics_.records;
    statistics_.boxes += boxes;
    statistics_.edited += facts.edited ? 1 : 0;
    ++statistics_.recordsByBoxCount[boxes];
    if (facts.width != 0 && facts.height != 0) ++statistics_.recordsBySize[{facts.width, facts.height}];
  }

  Statistics statistics_;
  std::map<std::size_t, std::uint64_t> recordsByShard_;
  std::map<std::string, ClassTally> classes_;
};

std::shared_ptr<const Tally> tallyOf(const CatalogChunk& chunk, const Dataset& dataset) {
  return std::make_shared<Tally>(chunk, dataset, nullptr);
}

std::uint64_t Statistics::usesIn(const std::string& split, const ClassCount& each) const {
  const auto uses = spread.usesBySplit.find(split);
  const auto of = [&](const std::string& title) {
    return uses != spread.usesBySplit.end() && uses->second.contains(title) ? uses->second.at(title) : 0;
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
  Tally tally;
  for (const auto& chunk : catalog.chunks) tally.add(*chunk->tally);
  return tally.finish(*catalog.source);
}

Result<Statistics> scanStatistics(const RecordSource& source, const RecordSet* only, const Catalog* cached, Job& job) {
  Tally tally;
  std::mutex mutex;
  RL_TRY(scanCatalog(source, cached, job, [&](std::size_t, const CatalogChunk& chunk) {
    const auto part = chunk.tally && !only ? chunk.tally : std::make_shared<Tally>(chunk, source.dataset(), only);
    const std::scoped_lock lock(mutex);
    tally.add(*part);
  }));
  return tally.finish(source);
}

}  // namespace rl
