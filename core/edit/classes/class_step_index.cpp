#include "core/edit/classes/class_step_index.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/edit/changes/record_changes.h"
#include "core/layout/object_keys.h"

namespace rl {

ClassStepIndex::ClassStepIndex(std::vector<const Step*> steps) : steps_(std::move(steps)), rowEnds_(steps_.size()) {
  for (std::size_t i = steps_.size(); i-- > 0;) {
    const bool goesOn = i + 1 < steps_.size() && steps_[i + 1]->before->layouts == steps_[i]->before->layouts;
    rowEnds_[i] = !steps_[i]->traits.touchesOnlyNamedClasses ? i : goesOn ? rowEnds_[i + 1] : i + 1;
  }
  for (std::size_t i = 0; i < steps_.size(); ++i) {
    for (const ClassRewrite& rewrite : steps_[i]->classes.rewrites) {
      for (const std::int64_t id : std::views::keys(rewrite.byId)) byId_[id].push_back(i);
      for (const std::int64_t id : std::views::keys(rewrite.byIdWithoutText)) byId_[id].push_back(i);
      for (const std::string& text : std::views::keys(rewrite.byText)) byText_[text].push_back(i);
    }
  }
}

std::size_t ClassStepIndex::lookUp(const Record& record, std::size_t from) const {
  const Layout& layout = steps_[from]->before->layouts.forShard(record.place.shard);
  std::size_t next = rowEnds_[from];
  const auto consider = [&](const auto& index, auto key) {
    const auto steps = index.find(key);
    if (steps == index.end()) return;
    const auto step = std::ranges::lower_bound(steps->second, from);
    if (step != steps->second.end()) next = std::min(next, *step);
  };
  std::vector<double> ids;
  std::vector<std::string_view> texts;
  const auto considerList = [&](const FeatureView& list, std::optional<std::size_t> /*step*/) {
    list.readNumbers(ids);
    list.readBytes(texts);
    for (const double id : ids) consider(byId_, std::abs(id) < 1e18 ? std::llround(id) : 0);
    for (const std::string_view text : texts) consider(byText_, text);
    return Result<>();
  };
  for (const Role role : {Role::ObjectId, Role::ObjectText, Role::LabelId, Role::LabelText})
    (void)forEachOccurrence(record.example, layout[role], considerList);
  static const std::string detectedClassKey(kDetectedClassKey);
  (void)forEachOccurrence(record.example, detectedClassKey, considerList);
  for (const std::string& key : layout.classIdLists) (void)forEachOccurrence(record.example, key, considerList);
  return next;
}

}  // namespace rl
