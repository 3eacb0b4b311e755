#include "core/base/record_set.h"

#include <algorithm>
#include <utility>

namespace rl {

void RecordSet::insert(Run run) {
  if (run.first >= run.end) return;
  if (!runs_.empty() && runs_.back().first <= run.first && run.first <= runs_.back().end) {
    const RecordId end = std::max(runs_.back().end, run.end);
    size_ += end - std::exchange(runs_.back().end, end);
    return;
  }
  const bool appends = runs_.empty() || runs_.back().end < run.first;
  const auto first = appends ? runs_.end() : std::ranges::lower_bound(runs_, run.first, {}, &Run::end);
  auto last = first;
  for (; last != runs_.end() && last->first <= run.end; ++last) {
    size_ -= last->end - last->first;
    run = {std::min(run.first, last->first), std::max(run.end, last->end)};
  }
  runs_.insert(runs_.erase(first, last), run);
  size_ += run.end - run.first;
}

void RecordSet::insert(const RecordSet& other) {
  std::vector<Run> all;
  std::ranges::merge(runs_, other.runs_, std::back_inserter(all), {}, &Run::first, &Run::first);
  *this = {};
  for (const Run& run : all) insert(run);
}

void RecordSet::erase(const RecordSet& other) {
  RecordSet rest;
  auto hole = other.runs_.begin();
  for (Run run : runs_) {
    for (; hole != other.runs_.end() && hole->first < run.end; ++hole) {
      rest.insert({run.first, hole->first});
      run.first = std::max(run.first, hole->end);
      if (hole->end > run.end) break;
    }
    rest.insert(run);
  }
  *this = std::move(rest);
}

std::vector<RecordId> RecordSet::toVector() const {
  std::vector<RecordId> ids;
  ids.reserve(size_);
  for (const Run& run : runs_) {
    for (RecordId id = run.first; id < run.end; ++id) ids.push_back(id);
  }
  return ids;
}

bool RecordSet::intersects(Run run) const {
  const auto found = std::ranges::upper_bound(runs_, run.first, {}, &Run::end);
  return found != runs_.end() && found->first < run.end;
}

}  // namespace rl
