#include "ui/document/class_list.h"

#include <algorithm>

namespace rl::ui {
namespace {

template <typename Visit>
void forEachWholeRename(const History& history, Visit visit) {
  for (const StepPtr& step : history.source->steps()) {
    if (!step->edit.resolved.renames || !step->edit.coversEverything() || step->edit.scope) continue;
    for (const auto& [from, to] : *step->edit.resolved.renames) visit(from, to);
  }
}

}  // namespace

void ClassList::update(const Statistics& statistics, const History& history) {
  // The history's are mostly an earlier state of ours. Others come from the journal, or from a workspace.
  ClassRanks ranks = std::ranges::includes(*ranks_, *history.classRanks) ? *ranks_ : *history.classRanks;
  forEachWholeRename(history, [&](const std::string& from, const std::string& to) {
    if (const auto old = ranks.find(from); old != ranks.end()) ranks.try_emplace(to, old->second);
  });

  all_ = statistics.classes;
  const bool keysSuffice = all_.size() + statistics.unusedClasses.size() <= kKeys;
  const auto isListed = [&](const ClassCount& each) { return keysSuffice || ranks.contains(each.title()); };
  std::ranges::copy_if(statistics.unusedClasses, std::back_inserter(all_), isListed);
  inUse_ = all_.size();
  std::ranges::remove_copy_if(statistics.unusedClasses, std::back_inserter(all_), isListed);

  std::size_t next = 0;
  for (const auto& [title, rank] : ranks) next = std::max(next, rank + 1);
  std::set<std::size_t> taken;
  for (const ClassCount& each : inUse()) {
    std::size_t& rank = ranks.try_emplace(each.title(), next).first->second;
    if (!taken.insert(rank).second) taken.insert(rank = next);  // an old name has come into use again
    next = std::max(next, rank + 1);
  }
  std::ranges::sort(std::span(all_).first(inUse_), {}, [&](const ClassCount& each) { return ranks.at(each.title()); });
  if (ranks != *ranks_) ranks_ = std::make_shared<ClassRanks>(std::move(ranks));
  chooseColours(statistics, history);
}

void ClassList::chooseColours(const Statistics& statistics, History history) {
  forEachWholeRename(history, [&](const std::string& from, const std::string& to) {
    const auto chosen = history.colours.find(from);
    if (chosen != history.colours.end() && ranks_->contains(to) && ranks_->contains(from) &&
        ranks_->at(to) == ranks_->at(from))
      history.colours.try_emplace(to, chosen->second);
  });
  history.classRanks = ranks_;
  colours_ = {};
  history.addColoursTo(colours_);
  statistics.addColoursTo(colours_);
}

std::optional<std::size_t> ClassList::keyOf(const ClassCount& each) const {
  const auto rank = ranks_->find(each.title());
  return rank != ranks_->end() && rank->second < kKeys ? std::optional(rank->second + 1) : std::nullopt;
}

const ClassCount* ClassList::withTitle(const std::string& title) const {
  const auto found = std::ranges::find(all_, title, &ClassCount::title);
  return found == all_.end() ? nullptr : &*found;
}

const ClassCount* ClassList::withKey(std::size_t key) const {
  const auto listed = inUse();
  const auto found = std::ranges::find_if(listed, [&](const ClassCount& each) { return keyOf(each) == key; });
  return found == listed.end() ? nullptr : &*found;
}

}  // namespace rl::ui
