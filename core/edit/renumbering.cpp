#include "core/edit/renumbering.h"

#include <algorithm>

namespace rl {
namespace {

/// Every set of records that an edit holds, apart from its scope and layouts.
template <typename AnyEdit>
auto recordSetsOf(AnyEdit& edit) {
  std::vector<decltype(&*edit.records)> sets;
  auto& resolved = edit.resolved;
  if (edit.records) sets.push_back(&*edit.records);
  if (resolved.reviewed) sets.push_back(&*resolved.reviewed);
  if (resolved.answers) {
    for (auto& answer : *resolved.answers) sets.push_back(&answer);
  }
  if (resolved.found) {
    for (auto& each : *resolved.found)
      sets.insert(sets.end(), {&each.records, &each.located, &each.byStatedSize, &each.asFractions});
  }
  return sets;
}

template <typename AnyEdit>
auto objectListsOf(AnyEdit& edit) {
  std::vector lists{&edit.objects};
  if (!edit.resolved.found) return lists;
  for (auto& each : *edit.resolved.found) lists.insert(lists.end(), {&each.objects, &each.labels});
  return lists;
}

void sortByRecord(std::vector<TakenObjects>& taken) {
  std::ranges::sort(taken, {}, [](const TakenObjects& each) { return each.record.first; });
}

}  // namespace

Renumbering::Renumbering(const RecordSet& kept) {
  for (const RecordSet::Run& run : kept.runs()) add(run, run.first);
}

void Renumbering::add(RecordSet::Run from, RecordId to) {
  if (from.first >= from.end) return;
  domain_.insert(from);
  Move* last = moves_.empty() ? nullptr : &moves_.back();
  if (last && last->from.end == from.first && last->to + (from.first - last->from.first) == to) {
    last->from.end = from.end;
    return;
  }
  moves_.insert(std::ranges::upper_bound(moves_, from.first, {}, [](const Move& move) { return move.from.first; }),
                {from, to});
}

std::vector<Renumbering::Move> Renumbering::within(RecordSet::Run run) const {
  std::vector<Move> cut;
  auto move = std::ranges::upper_bound(moves_, run.first, {}, [](const Move& each) { return each.from.end; });
  for (; move != moves_.end() && move->from.first < run.end; ++move) {
    const RecordSet::Run from{std::max(run.first, move->from.first), std::min(run.end, move->from.end)};
    cut.push_back({from, move->to + (from.first - move->from.first)});
  }
  return cut;
}

Renumbering Renumbering::avoiding(const RecordSet& taken) const {
  Renumbering rest;
  for (const auto& [from, to] : moves_) {
    RecordSet targets({to, to + (from.end - from.first)});
    if (taken.intersects(targets.runs().front())) targets.erase(taken);
    for (const RecordSet::Run& run : targets.runs())
      rest.add({from.first + (run.first - to), from.first + (run.end - to)}, run.first);
  }
  return rest;
}

RecordSet Renumbering::operator()(const RecordSet& records) const {
  std::vector<RecordSet::Run> runs;
  for (const RecordSet::Run& run : records.runs()) {
    for (const auto& [from, to] : within(run)) runs.push_back({to, to + (from.end - from.first)});
  }
  std::ranges::sort(runs, {}, &RecordSet::Run::first);
  RecordSet moved;
  for (const RecordSet::Run& run : runs) moved.insert(run);
  return moved;
}

ScopePtr Renumbering::operator()(const Scope& scope) const {
  std::vector<Scope::Part> parts;
  for (const Scope::Part& part : scope.parts()) {
    for (const auto& [from, to] : within(part.records)) {
      parts.push_back({.records = {to, to + (from.end - from.first)},
                       .firstNumber = part.firstNumber + (from.first - part.records.first),
                       .file = part.file,
                       .split = part.split});
    }
  }
  return std::make_shared<Scope>(std::move(parts));
}

Edit Renumbering::operator()(Edit edit) const {
  for (RecordSet* records : recordSetsOf(edit)) *records = (*this)(*records);
  if (edit.scope) edit.scope = (*this)(*edit.scope);
  for (LayoutOfRecords& other : edit.otherLayouts) other.records = (*this)(other.records);
  for (std::vector<ObjectRef>* list : objectListsOf(edit)) {
    for (const auto& [record, object] : std::exchange(*list, {})) {
      for (const Move& move : within({record, record + 1})) list->push_back({move.to, object});
    }
    std::ranges::sort(*list);
  }
  if (auto& taken = edit.resolved.taken) {
    for (TakenObjects& each : std::exchange(*taken, {})) {
      if (const auto moves = within(each.record); !moves.empty())
        taken->push_back({{moves.front().to, moves.front().to + 1}, std::move(each.lists)});
    }
    sortByRecord(*taken);
  }
  return edit;
}

void rejoin(Edit& edit, const Edit& other) {
  const auto ours = recordSetsOf(edit);
  const auto theirs = recordSetsOf(other);
  for (std::size_t i = 0; i < std::min(ours.size(), theirs.size()); ++i) ours[i]->insert(*theirs[i]);
  const auto ourLists = objectListsOf(edit);
  const auto theirLists = objectListsOf(other);
  for (std::size_t i = 0; i < std::min(ourLists.size(), theirLists.size()); ++i)
    mergeInto(*ourLists[i], *theirLists[i]);
  if (edit.resolved.taken && other.resolved.taken) {
    std::ranges::copy(*other.resolved.taken, std::back_inserter(*edit.resolved.taken));
    sortByRecord(*edit.resolved.taken);
  }
  std::ranges::copy(other.otherLayouts, std::back_inserter(edit.otherLayouts));
  if (edit.layout && other.layout && *edit.layout != *other.layout)
    edit.otherLayouts.push_back({*other.layout, other.records ? *other.records : other.scope->records()});
  if (!edit.scope || !other.scope) return;
  std::vector<Scope::Part> parts = edit.scope->parts();
  std::ranges::copy(other.scope->parts(), std::back_inserter(parts));
  edit.scope = std::make_shared<Scope>(std::move(parts));
}

}  // namespace rl
