#include "core/edit/class_plan.h"

#include <algorithm>
#include <set>

#include "core/edit/class_merge.h"
#include "core/edit/fix_plan.h"
#include "core/layout/annotations.h"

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
  MapPlanner(LabelMapPtr map, const Edit& edit, const Layout& layout)
      : map_(std::move(map)), edit_(edit), layout_(layout), classes_(map_->classes()) {}

  Result<std::int64_t> ensure(const std::string& name) {
    if (const LabelClass* known = findNow(name)) return known->id;
    RL_TRY(checkClassName(name));
    std::int64_t id = layout_.firstClassId;
    for (const LabelClass& each : classes_) id = std::max(id, each.id + 1);
    const auto wanted = edit_.resolved.newIds.find(name);
    if (wanted != edit_.resolved.newIds.end() && !map_->numbersByLine() &&
        std::ranges::count(classes_, wanted->second, &LabelClass::id) == 0) {
      id = wanted->second;
    }
    classes_.push_back({id, name});
    return id;
  }

  /// `addsUnknown` says whether a new name belongs in this map even if the old one was not in it.
  Result<> rename(const std::vector<op::Relabel>& renames, bool addsUnknown) {
    const bool whole = edit_.coversEverything();
    for (const op::Relabel& each : renames) {
      if (const LabelClass* source = findClass(map_.get(), each.from); source && whole)
        leaving_.insert(indexOf(source));
    }
    for (const auto& [from, to] : renames) {
      const LabelClass* source = findClass(map_.get(), from);
      RL_ASSIGN(const ClassTarget target, moveClass(source, from, to, addsUnknown));
      const bool merges = source && target.id && target.id != source->id;
      if (const auto id = idInTitle(from)) {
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
    const LabelClass* source = findClass(map_.get(), title);
    if (const auto id = idInTitle(title)) rewrite_.byId[*id] = {};
    rewrite_.byText[title] = {};
    if (!source) return;
    aliasNames(*source, {});
    rewrite_.byIdWithoutText[source->id] = {};
    if (edit_.coversEverything() && !map_->numbersByLine()) removed_.insert(indexOf(source));
  }

  Result<> renumber(const std::map<std::string, std::int64_t>& ids) {
    for (const auto& [title, id] : ids) {
      const LabelClass* source = findClass(map_.get(), title);
      if (source) classes_[indexOf(source)].id = id;
      if (const auto from = source ? source->id : idInTitle(title)) rewrite_.byId[*from] = {id};
    }
    for (const auto& [from, target] : rewrite_.byId) {
      if (std::ranges::count(classes_, *target.id, &LabelClass::id) > (map_->findId(from) ? 1 : 0)) {
        return fail("two classes would have the id {}", *target.id);
      }
    }
    return {};
  }

  Result<LabelMapPtr> finish() {
    for (auto index = removed_.rbegin(); index != removed_.rend(); ++index) {
      classes_.erase(classes_.begin() + static_cast<std::ptrdiff_t>(*index));
    }
    LabelMapPtr after = withClasses(map_, std::move(classes_));
    for (std::size_t i = 0; after != map_ && i < after->classes().size(); ++i) {
      const std::int64_t id = after->classes()[i].id;
      if (!map_->findId(id) && (id < 0 || id > kLargestClassId))
        return fail("{} cannot be a class id, which runs from 0 to {}", id, formatCount(kLargestClassId));
      if (map_->numbersByLine() && id != map_->classes().front().id + static_cast<std::int64_t>(i)) {
        return fail("{} numbers its classes by line, so their ids must run from {} without gaps",
                    displayPath(map_->file().path.filename()), map_->classes().front().id);
      }
    }
    return after;
  }

  ClassRewrite takeRewrite() { return std::move(rewrite_); }

 private:
  std::size_t indexOf(const LabelClass* source) const {
    return static_cast<std::size_t>(source - map_->classes().data());
  }

  /// Among the classes that are staying, have arrived, or are new.
  const LabelClass* findNow(std::string_view title) const {
    const auto id = idInTitle(title);
    for (std::size_t i = classes_.size(); i-- > 0;) {
      const LabelClass& each = classes_[i];
      if (!leaving_.contains(i) && (id ? each.id == id : each.name == title || each.displayName == title)) return &each;
    }
    return nullptr;
  }

  Result<ClassTarget> moveClass(const LabelClass* source, const std::string& from, const std::string& to,
                                bool addsUnknown) {
    RL_TRY(checkClassName(to));
    const auto toId = idInTitle(to);
    const bool leaves = source && leaving_.contains(indexOf(source)) && !removed_.contains(indexOf(source));
    if (const LabelClass* existing = findNow(to)) {
      if (leaves && !map_->numbersByLine()) removed_.insert(indexOf(source));
      return ClassTarget{existing->id, toId ? existing->title() : to};
    }
    if (leaves) {
      LabelClass& entry = classes_[indexOf(source)];
      leaving_.erase(indexOf(source));
      if (toId) return ClassTarget{entry.id = *toId};
      const std::string old = idInTitle(from) ? entry.title() : from;
      if (entry.name == old) entry.name = to;
      if (entry.displayName == old) entry.displayName = to;
      return ClassTarget{std::nullopt, to};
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
  const Layout& layout_;
  std::vector<LabelClass> classes_;
  std::set<std::size_t> leaving_;
  std::set<std::size_t> removed_;
  ClassRewrite rewrite_;
};

LabelMaps withMapFromData(LabelMaps maps, const Edit& edit, const Layout& layout, const Dataset& dataset) {
  if (!edit.resolved.classes) return maps;
  bool used = false;
  for (LabelMaps::Use& use : maps.useByShard) {
    if (use.objects || use.image) continue;
    use = {maps.maps.size(), maps.maps.size()};
    used = true;
  }
  const LabelMapFile file = layout.firstClassId > 0
                                ? LabelMapFile{dataset.root / "label_map.pbtxt"}
                                : LabelMapFile{dataset.root / "labels.txt", LabelMapFormat::NumberedList};
  if (used) maps.maps.push_back(std::make_shared<LabelMap>(*edit.resolved.classes, file));
  return maps;
}

/// The maps in which the classes that an edit gives must exist.
std::set<std::size_t> mapsWrittenTo(const Edit& edit, const LabelMaps& maps, const Layout& layout,
                                    const Dataset& dataset) {
  const bool ofImage = std::holds_alternative<op::SetImageLabels>(edit.op) || !layout.hasBoxes();
  std::set<std::size_t> written;
  for (std::size_t shard = 0; shard < maps.useByShard.size(); ++shard) {
    if (edit.records && !edit.records->intersects(dataset.index.recordsOfShard(shard))) continue;
    if (const auto map = ofImage ? maps.useByShard[shard].image : maps.useByShard[shard].objects) written.insert(*map);
  }
  return written;
}

Result<> planMap(MapPlanner& planner, const Edit& edit, const LabelMaps& maps, bool writtenTo) {
  if (const auto* deletion = std::get_if<op::DeleteClass>(&edit.op)) planner.remove(deletion->name);
  if (const auto* renumber = std::get_if<op::Renumber>(&edit.op)) RL_TRY(planner.renumber(renumber->ids));
  for (const std::string& title : classesGivenBy(edit.op)) {
    if (writtenTo && !idInTitle(title)) RL_TRY(planner.ensure(title));
  }
  if (!edit.resolved.renames) return {};
  const auto isUnknown = [&](const op::Relabel& each) {
    return std::ranges::none_of(maps.maps, [&](const LabelMapPtr& map) { return findClass(map.get(), each.from); });
  };
  return planner.rename(*edit.resolved.renames, writtenTo && std::ranges::any_of(*edit.resolved.renames, isUnknown));
}

bool changesIds(const ClassPlan& plan) {
  const auto moves = [](const auto& entry) { return entry.second.id && entry.second.id != entry.first; };
  return std::ranges::any_of(plan.rewrites, [&](const ClassRewrite& rewrite) {
    return std::ranges::any_of(rewrite.byId, moves) || std::ranges::any_of(rewrite.byIdWithoutText, moves);
  });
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

Result<ClassPlan> planClasses(const Edit& edit, const Schema& schema, const Dataset& dataset) {
  ClassPlan plan{withMapFromData(schema.labelMaps, edit, schema.layout, dataset)};
  plan.after = plan.before;
  const std::set<std::size_t> written = mapsWrittenTo(edit, plan.before, schema.layout, dataset);
  const auto noMap = std::make_shared<const LabelMap>(std::vector<LabelClass>(), LabelMapFile());
  for (std::size_t index = 0; index <= plan.before.maps.size(); ++index) {
    const bool real = index < plan.before.maps.size();
    MapPlanner planner(real ? plan.before.maps[index] : noMap, edit, schema.layout);
    RL_TRY(planMap(planner, edit, plan.before, written.contains(index)));
    RL_ASSIGN(LabelMapPtr after, planner.finish());
    if (real) plan.after.maps[index] = std::move(after);
    plan.rewrites.push_back(planner.takeRewrite());
  }
  if (std::holds_alternative<op::MergeLabels>(edit.op)) RL_TRY(planMerge(plan, dataset));
  if (std::holds_alternative<op::FixFindings>(edit.op)) planFix(plan, edit);
  if (dataset.hasKey(schema.layout[Role::ClassMask]) && (changesIds(plan) || makesFix(edit, Fix::ShiftIds))) {
    return fail("the class masks in \"{}\" hold class ids, which cannot be rewritten",
                printable(schema.layout[Role::ClassMask]));
  }
  return plan;
}

const LabelClass* findClass(const LabelMap* map, std::string_view title) {
  if (!map) return nullptr;
  const auto id = idInTitle(title);
  return id ? map->findId(*id) : map->findName(title);
}

ClassTarget targetOf(const LabelMap* map, std::string_view title) {
  const LabelClass* known = findClass(map, title);
  if (const auto id = idInTitle(title)) return {id, known ? known->title() : ""};
  return {known ? std::optional(known->id) : std::nullopt, std::string(title)};
}

bool renamesClasses(const op::RegexReplace& replace, const Layout& layout) {
  return replace.key.empty() || replace.key == layout[Role::ObjectText] ||
         (replace.key == layout[Role::LabelText] && !layout.hasBoxes());
}

std::vector<std::string> classesGivenBy(const Op& op) {
  using Titles = std::vector<std::string>;
  return std::visit(
      Overloaded{[](const op::AddClass& add) { return Titles{add.name}; },
                 [](const op::SetObject& set) { return set.label ? Titles{*set.label} : Titles(); },
                 [](const op::AddObject& add) { return add.label ? Titles{*add.label} : Titles(); },
                 [](const op::LabelObjects& set) { return Titles{set.label}; },
                 [](const op::SetImageLabels& set) { return set.labels; }, [](const auto&) { return Titles(); }},
      op);
}

}  // namespace rl
