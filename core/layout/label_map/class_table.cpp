#include "core/layout/label_map/class_table.h"

#include <algorithm>

namespace rl {

ClassTable::ClassTable(std::vector<LabelClass> classes) {
  for (LabelClass& entry : classes) append(std::move(entry));
}

const PlacedClass* ClassTable::at(std::size_t place) const {
  const auto* entry = byPlace_.find(place);
  return entry ? entry->get() : nullptr;
}

std::vector<LabelClass> ClassTable::all() const {
  std::vector<LabelClass> classes;
  for (std::size_t place = 0; place < end_; ++place) {
    if (const LabelClass* entry = at(place)) classes.push_back(*entry);
  }
  return classes;
}

std::optional<std::int64_t> ClassTable::highestId() const {
  if (!idBound_ || !withId(*idBound_).empty()) return idBound_;
  std::optional<std::int64_t> highest;
  for (std::size_t place = 0; place < end_; ++place) {
    if (const LabelClass* entry = at(place)) highest = std::max(highest, std::optional(entry->id));
  }
  return highest;
}

std::vector<ClassTable::List*> ClassTable::listsOf(const LabelClass& entry) {
  std::vector<List*> lists{&byId_[entry.id]};
  if (!entry.name.empty()) lists.push_back(&byName_[entry.name]);
  if (!entry.displayName.empty() && entry.displayName != entry.name) lists.push_back(&byName_[entry.displayName]);
  return lists;
}

std::size_t ClassTable::append(LabelClass entry) {
  replace(end_, std::move(entry));
  return end_++;
}

void ClassTable::replace(std::size_t place, LabelClass entry) {
  remove(place);
  const auto placed = std::make_shared<const PlacedClass>(PlacedClass{std::move(entry), place});
  byPlace_[place] = placed;
  for (List* list : listsOf(*placed))
    list->insert(std::ranges::upper_bound(*list, place, {}, &PlacedClass::place), placed);
  idBound_ = std::max(idBound_, std::optional(placed->id));
}

void ClassTable::remove(std::size_t place) {
  if (!at(place)) return;
  const std::shared_ptr<const PlacedClass> gone = std::move(byPlace_[place]);
  for (List* list : listsOf(*gone)) std::erase(*list, gone);
}

}  // namespace rl
