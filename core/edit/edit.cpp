#include "core/edit/edit.h"

#include <ranges>

#include "core/layout/annotations.h"

namespace rl {

std::string inQuotes(std::string_view text) {
  return fmt::format("\"{}\"", printable(text, 80));
}

std::vector<std::string> Op::titles(std::initializer_list<OpField::Titles> kinds) const {
  std::vector<std::string> found;
  const auto out = std::back_inserter(found);
  for (const OpField& field : self_->fields()) {
    if (std::ranges::count(kinds, field.titles) == 0) continue;
    std::visit(Overloaded{[&](std::string* title) { found.push_back(*title); },
                          [&](std::optional<std::string>* title) { *title ? found.push_back(**title) : void(); },
                          [&](std::vector<std::string>* titles) { std::ranges::copy(*titles, out); },
                          [&](ObjectChanges* changes) {
                            for (const ObjectChange& each : *changes)
                              each.label ? found.push_back(*each.label) : void();
                          },
                          [&](ClassIds* ids) { std::ranges::copy(std::views::keys(*ids), out); }, [](auto*) {}},
               field.value);
  }
  return found;
}

std::string describe(const Edit& edit) {
  std::string text = edit.op.describe();
  const bool ofRecords = edit.traits().target == OpTraits::Target::WholeRecords;
  if (edit.records) {
    text += ofRecords ? " " : " in ";
    const auto only = edit.onlyRecord();
    text += only ? "record " + formatCount(only->value) : countOf(edit.records->size(), "record");
  } else if (ofRecords) {
    text += edit.where.empty() ? " all records" : " records";
  }
  if (!edit.where.empty()) text += " where " + printable(edit.where.text());
  return edit.scope && !edit.records ? fmt::format("{} (in {})", text, edit.scope->describe()) : text;
}

void FixTargets::add(const FixTargets& other) {
  for (const auto set :
       {&FixTargets::records, &FixTargets::located, &FixTargets::byStatedSize, &FixTargets::asFractions})
    (this->*set).insert(other.*set);
  mergeInto(objects, other.objects);
  mergeInto(labels, other.labels);
}

void mergeInto(std::vector<ObjectRef>& list, std::span<const ObjectRef> more) {
  const auto added = list.insert(list.end(), more.begin(), more.end());
  if (added != list.begin() && added != list.end() && *added < added[-1]) std::ranges::inplace_merge(list, added);
}

void Resolution::forgetSpots() {
  taken.reset();
  if (!found) return;
  for (FixTargets& each : *found) {
    each.records.insert(each.located);
    each = {each.check, std::move(each.records), each.fix, each.undoing};
  }
}

std::optional<std::int64_t> Resolution::idIn(std::string_view title) const {
  const auto id = idInTitle(title);
  return id && names && std::ranges::binary_search(*names, title) ? std::nullopt : id;
}

std::optional<RecordId> Edit::onlyRecord() const {
  return records && records->size() == 1 ? std::optional(records->runs().front().first) : std::nullopt;
}

bool Edit::isByHand() const {
  return records && where.empty() && traits().target != OpTraits::Target::Layouts;
}

bool Edit::reaches(RecordId record) const {
  return records ? records->contains(record) : !scope || scope->records().contains(record);
}

bool Edit::reachesAnyOf(RecordSet::Run run) const {
  return records ? records->intersects(run) : !scope || scope->records().intersects(run);
}

bool namesObjectsByNumber(const Edit& edit) {
  return !edit.objects.empty() || edit.traits().namesObjectsByNumber || edit.where.uses(Field::BoxMissed) ||
         edit.where.uses(Field::BoxPicked) || edit.where.uses(Field::Tag) || edit.where.uses(Field::Note);
}

std::vector<std::string> classesGivenBy(const Edit& edit) {
  using enum OpField::Titles;
  return edit.op.titles({New, GivenToObjects, GivenToImage});
}

std::vector<std::string> classesPickedBy(const Edit& edit) {
  std::vector<std::string> titles = edit.op.titles({OpField::Titles::Picked});
  for (const ClassRename& each : edit.resolved.renames.value_or(std::vector<ClassRename>()))
    titles.push_back(each.from);
  return titles;
}

}  // namespace rl
