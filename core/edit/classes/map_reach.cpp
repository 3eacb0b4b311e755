#include "core/edit/classes/class_plan.h"

namespace rl {
namespace {

bool needsWholeMap(const Edit& edit, const Layouts& layouts, const Dataset& dataset) {
  // The pixels of a class mask cannot follow a class to a new entry, so it must be renamed in place.
  const bool hasMasks = layouts.any([&](const Layout& layout) { return dataset.hasKey(layout[Role::ClassMask]); });
  return edit.coversEverything() && (edit.traits().renumbersClasses || (edit.resolved.renames && hasMasks));
}

/// Named after the shard, so that in an export it is the nearest map of the files that use it.
LabelMapPtr copyFor(const Shard& shard, const LabelMap& map) {
  LabelMapFile file = map.file();
  file.path = file.path.withFilename(shard.name.stem().text() + '_' + file.path.filename().text());
  return std::make_shared<LabelMap>(map.table(), std::move(file));
}

}  // namespace

std::vector<MapReach> reachInMaps(const Edit& edit, const LabelMaps& maps, const Dataset& dataset) {
  if (!edit.scope) return std::vector(maps.maps.size(), MapReach::All);
  std::vector<bool> inside(maps.maps.size());
  std::vector<bool> outside(maps.maps.size());
  for (std::size_t shard = 0; shard < maps.useByShard.size(); ++shard) {
    const RecordSet::Run records = dataset.index.recordsOfShard(shard);
    for (const auto map : {maps.useByShard[shard].objects, maps.useByShard[shard].image}) {
      if (map && records.first < records.end && edit.scope->records().intersects(records)) inside[*map] = true;
      if (map && !edit.scope->covers(records)) outside[*map] = true;
    }
  }
  std::vector<MapReach> reach;
  for (std::size_t map = 0; map < maps.maps.size(); ++map)
    reach.push_back(!inside[map] ? MapReach::None : outside[map] ? MapReach::Some : MapReach::All);
  return reach;
}

Result<LabelMaps> withMapsOfItsOwn(const Edit& edit, const Schema& schema, const Dataset& dataset) {
  LabelMaps maps = schema.labelMaps;
  if (!edit.scope || !needsWholeMap(edit, schema.layouts, dataset)) return maps;
  const std::vector<MapReach> reach = reachInMaps(edit, maps, dataset);
  std::map<std::size_t, std::size_t> copies;
  for (std::size_t shard = 0; shard < maps.useByShard.size(); ++shard) {
    const RecordSet::Run records = dataset.index.recordsOfShard(shard);
    if (records.first == records.end || !edit.scope->records().intersects(records)) continue;
    for (std::optional<std::size_t>* map : {&maps.useByShard[shard].objects, &maps.useByShard[shard].image}) {
      if (!*map || reach[**map] != MapReach::Some) continue;
      if (!edit.scope->covers(records))
        return fail("it changes class ids, which must be the same in all of {}",
                    displayPath(dataset.shards[shard].name));
      const auto [copy, fresh] = copies.try_emplace(**map, maps.maps.size());
      if (fresh) maps.maps.push_back(copyFor(dataset.shards[shard], *schema.labelMaps.maps[**map]));
      *map = copy->second;
    }
  }
  return maps;
}

}  // namespace rl
