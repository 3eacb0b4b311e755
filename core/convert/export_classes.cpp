#include "core/convert/export_classes.h"

namespace rl {

std::vector<ExportedClass> uniteClasses(const LabelMaps& maps, const std::map<std::string, UsedClass>& used,
                                        ExportReport& report) {
  std::vector<std::pair<const LabelMap*, const LabelClass*>> listed;
  for (const std::size_t map : maps.usedAs(&LabelMaps::Use::objects)) {
    for (const LabelClass& each : maps.maps[map]->classes()) listed.emplace_back(maps.maps[map].get(), &each);
  }
  const auto titleOf = [](const LabelClass& each) { return exportedTitle({each.id, each.title()}, nullptr); };
  std::map<std::int64_t, std::string> byId;
  std::map<std::string, std::int64_t> byTitle;
  const auto offer = [&](const std::string& title, std::int64_t id) {
    if (id >= 0 && !byTitle.contains(title) && byId.emplace(id, title).second) byTitle[title] = id;
  };
  // Classes in use choose first: a record's text may stand for an id that the map calls something else.
  for (const auto& [map, each] : listed) {
    if (used.contains(titleOf(*each)) && map->findName(each->title()) == each) offer(titleOf(*each), each->id);
  }
  for (const auto& [title, each] : used) offer(title, each.id.value_or(-1));
  for (const auto& [map, each] : listed) {
    if (each->id != 0 || each->title() != "background") offer(titleOf(*each), each->id);
  }
  std::int64_t next = 1;
  for (const auto& [title, each] : used) {
    for (; !byTitle.contains(title); ++next) offer(title, next);
  }
  for (const auto& [map, each] : listed) {
    if (const auto found = byTitle.find(titleOf(*each)); found != byTitle.end() && found->second != each->id)
      report.mergedClasses.push_back({map->file().path, found->first, each->id, found->second});
  }
  std::vector<ExportedClass> classes;
  for (const auto& [id, title] : byId)
    classes.push_back({id, title, used.contains(title) ? used.at(title).keypoints : std::vector<std::string>()});
  return classes;
}

}  // namespace rl
