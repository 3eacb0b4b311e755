#include "core/formats/writing/export_classes.h"

namespace rl {
namespace {

void addNotes(const std::vector<CategoryNote>& notes, bool withHeadings, ExportedClasses& classes) {
  std::map<std::string_view, const CategoryNote*> byName;
  for (const CategoryNote& note : notes) {
    if (note.isClass) byName.emplace(note.name, &note);
  }
  for (ExportedClass& each : classes) {
    const CategoryNote* note = byName[each.name];
    if (!note) continue;
    each.note.supercategory = note->supercategory;
    each.note.skeleton = note->skeleton;
    if (each.note.keypoints.empty()) each.note.keypoints = note->keypoints;
  }
  for (const CategoryNote& note : notes) {
    if (withHeadings && !note.isClass && (classes.empty() || note.id < classes.front().id))
      classes.insert(classes.begin(), {note.id, note.name, note});
  }
}

std::vector<CategoryNote> categoryNotesOf(const EditedDataset& source) {
  std::vector<CategoryNote> notes;
  const auto addThoseOf = [&](const Schema& schema) {
    for (const LabelMapPtr& map : schema.labelMaps.maps)
      std::ranges::move(categoryNotesIn(*map), std::back_inserter(notes));
  };
  addThoseOf(*source.startSchema());  // for the headings, which a merge of label maps may lose
  std::erase_if(notes, [](const CategoryNote& note) { return note.isClass; });
  addThoseOf(*source.schema());
  return notes;
}

}  // namespace

ExportedClasses uniteClasses(Export& run, const std::map<std::string, UsedClass>& used, bool withHeadings) {
  const LabelMaps& maps = run.source->schema()->labelMaps;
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
      run.report.mergedClasses.push_back({map->file().path, found->first, each->id, found->second});
  }
  std::vector<ExportedClass> classes;
  for (const auto& [id, title] : byId)
    classes.push_back(
        {id, title, {.keypoints = used.contains(title) ? used.at(title).keypoints : std::vector<std::string>()}});
  addNotes(categoryNotesOf(*run.source), withHeadings, classes);
  return classes;
}

}  // namespace rl
