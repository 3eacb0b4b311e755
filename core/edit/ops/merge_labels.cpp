#include <algorithm>

#include "core/edit/ops/class_ops.h"

namespace rl {
namespace {

/// The classes of several maps, united by name. The first map keeps its ids, and other names are numbered after them.
class ClassUnion {
 public:
  explicit ClassUnion(const LabelMap& first) : classes_(first.classes()) {
    for (std::size_t i = 0; i < classes_.size(); ++i) enter(i);
  }

  ClassRewrite add(const LabelMap& map) {
    ClassRewrite rewrite;
    for (const LabelClass& each : map.classes()) {
      auto known = indexByName_.find(each.name);
      if (known == indexByName_.end()) known = indexByName_.find(each.title());
      const std::size_t index = known != indexByName_.end() ? known->second : classes_.size();
      if (index == classes_.size()) {
        classes_.emplace_back(each).id = nextId_;
        enter(index);
      }
      const LabelClass& kept = classes_[index];
      for (const std::string& name : {each.name, each.title()}) {
        const bool survives = name == kept.name || name == kept.displayName;
        rewrite.byText.emplace(name, ClassTarget{kept.id, survives ? std::nullopt : std::optional(kept.title())});
      }
      rewrite.byIdWithoutText.emplace(each.id, ClassTarget{kept.id});
    }
    return rewrite;
  }

  const std::vector<LabelClass>& classes() const { return classes_; }

 private:
  void enter(std::size_t index) {
    for (const std::string& name : {classes_[index].name, classes_[index].displayName}) {
      if (!name.empty()) indexByName_[name] = index;
    }
    nextId_ = std::max(nextId_, classes_[index].id + 1);
  }

  std::vector<LabelClass> classes_;
  std::map<std::string, std::size_t> indexByName_;
  std::int64_t nextId_ = 0;
};

}  // namespace

Result<> op::MergeLabels::plan(SchemaPlan& schema) {
  ClassPlan& plan = schema.classes;
  const Dataset& dataset = schema.dataset;
  const std::vector<MapReach> reach = reachInMaps(schema.edit, plan.before, dataset);
  const std::vector<LabelMapPtr>& maps = plan.before.maps;
  if (dataset.mixesTfdsWithOthers()) return fail("TFDS's label files cannot be merged with other label maps");
  for (const auto role : {&LabelMaps::Use::objects, &LabelMaps::Use::image}) {
    std::set<std::size_t> used = plan.before.usedAs(role);
    const bool leavesSome = std::erase_if(used, [&](std::size_t map) { return reach[map] == MapReach::None; }) > 0;
    if (used.size() < 2) continue;
    ClassUnion united(*maps[*used.begin()]);
    for (const std::size_t map : used) {
      if (map != *used.begin()) plan.rewrites[map] = united.add(*maps[map]);
    }
    // TFDS looks for its label files beside each dataset; everything else gets one map at the top.
    if (!dataset.tfds.empty() || leavesSome) {
      for (const std::size_t map : used) plan.after.maps[map] = withClasses(maps[map], united.classes());
      continue;
    }
    LabelMapFile file = maps[*used.begin()]->file().rewritten();
    file.path = dataset.root / (file.format == LabelMapFormat::Pbtxt ? "label_map.pbtxt" : file.path.filename());
    plan.after.maps = {std::make_shared<LabelMap>(united.classes(), std::move(file))};
    std::ranges::fill(plan.after.useByShard, LabelMaps::Use{0, 0});
    break;
  }
  return {};
}

}  // namespace rl
