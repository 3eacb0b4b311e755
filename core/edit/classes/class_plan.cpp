#include "core/edit/classes/class_plan.h"

#include <algorithm>
#include <set>

namespace rl {
namespace {

constexpr std::int64_t kLargestClassId = std::numeric_limits<std::int32_t>::max();  // what a label map can hold

Result<> checkClassName(std::string_view name) {
  if (trimmed(name).empty()) return fail("a class needs a name");
  if (name.find_first_of("\r\n") != std::string_view::npos) return fail("a class name cannot span lines");
  return {};
}

/// The changes to one label map. Lookups by name see the map as it was, so that renames happen all at once.
class MapPlanner {
 public:
  /// `whole` says that the edit reaches every record that uses the map, so that a class can leave it.
  MapPlanner(LabelMapPtr map, const Edit& edit, std::int64_t firstId, bool whole)
      : map_(std::move(map)), edit_(edit), firstId_(firstId), whole_(whole), classes_(map_->table()) {}

  Result<std::int64_t> ensure(const std::string& name) {
    if (const LabelClass* known = findNow(name)) return known->id;
    RL_TRY(checkClassName(name));
    const auto wanted = edit_.resolved.newIds.find(name);
    const bool isFree =
        wanted != edit_.resolved.newIds.end() && !map_->numbersByLine() && classes_.withId(wanted->second).empty();
    const std::int64_t id = isFree ? wanted->second : std::max(firstId_, classes_.highestId().value_or(-1) + 1);
    changed_.insert(classes_.append({id, name}));
    return id;
  }

  /// `addsUnknown` says whether a new name belongs in this map even if the old one was not in it.
  Result<> rename(const std::vector<ClassRename>& renames, bool addsUnknown) {
    for (const ClassRename& each : renames) {
      if (const PlacedClass* source = findBefore(each.from); source && whole_) leaving_.insert(source->place);
    }
    for (const auto& [from, to] : renames) {
      const PlacedClass* source = findBefore(from);
      RL_ASSIGN(const ClassTarget target, moveClass(source, from, to, addsUnknown));
      const bool merges = source && target.id && target.id != source->id;
      if (const auto id = idIn(from)) {
        rewrite_.byId[*id] = target;
        continue;
      }
      rewrite_.byText[from] = target;
      if (source) rewrite_.byIdWithoutText[source->id] = target;
      if (merges) aliasNames(*source, target);
    }
    return {};
  }

  void remove(const std::string& title) {
    const PlacedClass* source = findBefore(title);
    if (const auto id = idIn(title)) rewrite_.byId[*id] = {};
    rewrite_.byText[title] = {};
    if (!source) return;
    aliasNames(*source, {});
    rewrite_.byIdWithoutText[source->id] = {};
    if (whole_ && !map_->numbersByLine()) removed_.insert(source->place);
  }

  Result<> renumber(const std::map<std::string, std::int64_t>& ids) {
    for (const auto& [title, id] : ids) {
      const PlacedClass* source = findBefore(title);
      if (source) change(source->place, [newId = id](LabelClass& entry) { entry.id = newId; });
      if (const auto from = source ? source->id : idIn(title)) rewrite_.byId[*from] = {id};
    }
    for (const auto& [from, target] : rewrite_.byId) {
      if (classes_.withId(*target.id).size() > (map_->findId(from) ? 1U : 0U))
        return fail("two classes would have the id {}", *target.id);
    }
    return {};
  }

  /// Adds the names of new classes to `newNames`.
  Result<LabelMapPtr> finish(std::vector<std::string>& newNames) {
    for (const std::size_t place : removed_) classes_.remove(place);
    bool differs = !removed_.empty();
    bool renumbers = false;
    for (const std::size_t place : changed_) {
      const LabelClass* was = map_->table().at(place);
      const LabelClass* is = classes_.at(place);
      if (!is) continue;
      differs = differs || !was || *was != *is;
      renumbers = renumbers || (was && was->id != is->id);
      if (map_->findId(is->id)) continue;
      if (is->id < 0 || is->id > kLargestClassId)
        return fail("{} cannot be a class id, which runs from 0 to {}", is->id, formatCount(kLargestClassId));
      if (!map_->findName(is->title())) newNames.push_back(is->name);
    }
    if (renumbers && map_->numbersByLine()) return inOrderOfIds();
    return differs ? std::make_shared<LabelMap>(std::move(classes_), map_->file().rewritten()) : map_;
  }

  ClassRewrite takeRewrite() { return std::move(rewrite_); }

 private:
  std::optional<std::int64_t> idIn(std::string_view title) const { return edit_.resolved.idIn(title); }
  const PlacedClass* findBefore(std::string_view title) const { return findClass(map_.get(), title, edit_); }

  /// Among the classes that are staying, have arrived, or are new.
  const LabelClass* findNow(std::string_view title) const {
    const auto id = idIn(title);
    const LabelClass* found = nullptr;
    for (const auto& each : id ? classes_.withId(*id) : classes_.withName(title))
      found = leaving_.contains(each->place) ? found : each.get();
    return found;
  }

  template <typename Change>
  void change(std::size_t place, Change make) {
    LabelClass entry = *classes_.at(place);
    make(entry);
    classes_.replace(place, std::move(entry));
    changed_.insert(place);
  }

  Result<LabelMapPtr> inOrderOfIds() const {
    LabelMapPtr after = withClasses(map_, classes_.all());
    std::int64_t expected = map_->classes().front().id;
    for (const LabelClass& each : after->classes()) {
      if (each.id != expected++) {
        return fail("{} numbers its classes by line, so their ids must run from {} without gaps",
                    displayPath(map_->file().path.filename()), map_->classes().front().id);
      }
    }
    return after;
  }

  Result<ClassTarget> moveClass(const PlacedClass* source, const std::string& from, const std::string& to,
                                bool addsUnknown) {
    RL_TRY(checkClassName(to));
    const auto toId = idIn(to);
    const bool leaves = source && leaving_.contains(source->place) && !removed_.contains(source->place);
    if (const LabelClass* existing = findNow(to)) {
      if (leaves && !map_->numbersByLine()) removed_.insert(source->place);
      return ClassTarget{existing->id, toId ? existing->title() : to};
    }
    if (leaves) {
      leaving_.erase(source->place);
      const std::string& old = idIn(from) ? source->title() : from;
      change(source->place, [&](LabelClass& entry) {
        entry.id = toId.value_or(entry.id);
        if (!toId && entry.name == old) entry.name = to;
        if (!toId && entry.displayName == old) entry.displayName = to;
      });
      return toId ? ClassTarget{toId} : ClassTarget{std::nullopt, to};
    }
    if (toId) return ClassTarget{toId};
    if (!source && !addsUnknown) return ClassTarget{std::nullopt, to};
    RL_ASSIGN(const std::int64_t id, ensure(to));
    return ClassTarget{id, to};
  }

  void aliasNames(const LabelClass& source, const ClassTarget& target) {
    for (const std::string& name : {source.name, source.displayName}) {
      if (!name.empty()) rewrite_.byText.emplace(name, target);
    }
  }

  LabelMapPtr map_;
  const Edit& edit_;
  std::int64_t firstId_;
  bool whole_;
  ClassTable classes_;
  std::set<std::size_t> leaving_;  // these three hold places
  std::set<std::size_t> removed_;
  std::set<std::size_t> changed_;
  ClassRewrite rewrite_;
};

LabelMaps withMapFromData(LabelMaps maps, const Edit& edit, std::int64_t firstId, const Dataset& dataset) {
  if (!edit.resolved.classes) return maps;
  bool used = false;
  for (LabelMaps::Use& use : maps.useByShard) {
    if (use.objects || use.image) continue;
    use = {maps.maps.size(), maps.maps.size()};
    used = true;
  }
  const LabelMapFile file = firstId > 0 ? LabelMapFile{dataset.root / "label_map.pbtxt"}
                                        : LabelMapFile{dataset.root / "labels.txt", LabelMapFormat::NumberedList};
  if (used) maps.maps.push_back(std::make_shared<LabelMap>(*edit.resolved.classes, file));
  return maps;
}

/// The maps in which the classes that an edit gives must exist.
std::set<std::size_t> mapsWrittenTo(const Edit& edit, const LabelMaps& maps, const Layouts& layouts,
                                    const Dataset& dataset) {
  const bool labelsImage = !edit.op.titles({OpField::Titles::GivenToImage}).empty();
  std::set<std::size_t> written;
  for (std::size_t shard = 0; shard < maps.useByShard.size(); ++shard) {
    if (!edit.reachesAnyOf(dataset.index.recordsOfShard(shard))) continue;
    const bool ofImage = labelsImage || !layouts.forShard(shard).hasBoxes();
    if (const auto map = ofImage ? maps.useByShard[shard].image : maps.useByShard[shard].objects) written.insert(*map);
  }
  return written;
}

Result<> planMap(MapPlanner& planner, const Edit& edit, const LabelMaps& maps, bool writtenTo) {
  const OpTraits traits = edit.traits();
  if (traits.deletedClass) planner.remove(*traits.deletedClass);
  if (traits.newClassIds) RL_TRY(planner.renumber(*traits.newClassIds));
  for (const std::string& title : classesGivenBy(edit)) {
    if (writtenTo && !edit.resolved.idIn(title)) RL_TRY(planner.ensure(title));
  }
  if (!edit.resolved.renames) return {};
  const auto isUnknown = [&](const ClassRename& each) {
    return std::ranges::none_of(maps.maps,
                                [&](const LabelMapPtr& map) { return findClass(map.get(), each.from, edit); });
  };
  return planner.rename(*edit.resolved.renames, writtenTo && std::ranges::any_of(*edit.resolved.renames, isUnknown));
}

}  // namespace

const ClassTarget* ClassRewrite::find(std::optional<std::int64_t> id, std::string_view text) const {
  const auto in = [](const auto& map, const auto& key) {
    const auto found = map.find(key);
    return found == map.end() ? nullptr : &found->second;
  };
  if (const ClassTarget* target = id ? in(byId, *id) : nullptr) return target;
  if (!text.empty()) return in(byText, text);
  return id ? in(byIdWithoutText, *id) : nullptr;
}

bool ClassPlan::changesIds() const {
  const auto moves = [](const auto& entry) { return entry.second.id && entry.second.id != entry.first; };
  return std::ranges::any_of(rewrites, [&](const ClassRewrite& rewrite) {
    return std::ranges::any_of(rewrite.byId, moves) || std::ranges::any_of(rewrite.byIdWithoutText, moves);
  });
}

Result<ClassPlan> planClasses(const Edit& edit, const Schema& schema, const Dataset& dataset) {
  RL_ASSIGN(LabelMaps forked, withMapsOfItsOwn(edit, schema, dataset));
  const std::size_t forks = forked.maps.size() - schema.labelMaps.maps.size();
  const std::int64_t firstId = schema.layouts.firstClassId();
  ClassPlan plan{.before = withMapFromData(std::move(forked), edit, firstId, dataset), .forks = forks};
  plan.after = plan.before;
  const std::set<std::size_t> written = mapsWrittenTo(edit, plan.before, schema.layouts, dataset);
  const std::vector<MapReach> reach = reachInMaps(edit, plan.before, dataset);
  const auto noMap = std::make_shared<const LabelMap>(ClassTable(), LabelMapFile());
  for (std::size_t index = 0; index <= plan.before.maps.size(); ++index) {
    const bool real = index < plan.before.maps.size();
    const MapReach extent = real ? reach[index] : MapReach::All;
    MapPlanner planner(real ? plan.before.maps[index] : noMap, edit, firstId,
                       edit.coversEverything() && extent == MapReach::All);
    if (extent != MapReach::None) RL_TRY(planMap(planner, edit, plan.before, written.contains(index)));
    RL_ASSIGN(LabelMapPtr after, planner.finish(plan.newNames));
    if (real) plan.after.maps[index] = std::move(after);
    plan.rewrites.push_back(planner.takeRewrite());
  }
  return plan;
}

const PlacedClass* findClass(const LabelMap* map, std::string_view title, const Edit& edit) {
  if (!map) return nullptr;
  const auto id = edit.resolved.idIn(title);
  return id ? map->findId(*id) : map->findName(title);
}

}  // namespace rl
