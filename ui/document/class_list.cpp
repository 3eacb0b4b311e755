#include "ui/document/class_list.h"

#include <algorithm>

namespace rl::ui {

void ClassList::update(const Statistics& statistics, const History& history) {
  inheritFromRenames(history);
  statistics.addColoursTo(colours_);
  history.addColoursTo(colours_);
  all_ = statistics.classes;
  for (const ClassCount& each : all_) ranks_.try_emplace(each.title(), ranks_.size());
  const auto hasPlace = [&](const ClassCount& each) { return ranks_.contains(each.title()); };
  std::ranges::copy_if(statistics.unusedClasses, std::back_inserter(all_), hasPlace);
  inUse_ = all_.size();
  std::ranges::stable_sort(all_, {}, [&](const ClassCount& each) { return ranks_.at(each.title()); });
  std::ranges::remove_copy_if(statistics.unusedClasses, std::back_inserter(all_), hasPlace);
}

void ClassList::inheritFromRenames(const History& history) {
  for (const StepPtr& step : history.source->steps()) {
    if (!step->edit.resolved.renames || !step->edit.coversEverything()) continue;
    for (const auto& [from, to] : *step->edit.resolved.renames) {
      const auto old = ranks_.find(from);
      if (old == ranks_.end() || !ranks_.try_emplace(to, old->second).second) continue;
      colours_.set(displayTitle({std::nullopt, to}), colours_[displayTitle({std::nullopt, from})]);
    }
  }
}

}  // namespace rl::ui
