#include "core/edit/scope.h"

#include <algorithm>

#include "core/dataset/dataset.h"
#include "core/query/value_test.h"

namespace rl {
namespace {

std::vector<Scope::Part> partsOf(const Dataset& dataset) {
  std::vector<Scope::Part> parts;
  for (std::size_t shard = 0; shard < dataset.shards.size(); ++shard) {
    const RecordSet::Run records = dataset.index.recordsOfShard(shard);
    parts.push_back({records, records.first, dataset.shards[shard].name, dataset.shards[shard].split});
  }
  return parts;
}

bool isPlace(Field field) {
  return field == Field::Record || field == Field::File || field == Field::Split;
}

}  // namespace

Scope::Scope(std::vector<Part> parts) : parts_(std::move(parts)) {
  std::erase_if(parts_, [](const Part& part) { return part.records.first >= part.records.end; });
  std::ranges::sort(parts_, {}, [](const Part& part) { return part.records.first; });
  for (const Part& part : parts_) records_.insert(part.records);
}

Scope::Scope(const Dataset& dataset) : Scope(partsOf(dataset)) {}

bool Scope::covers(RecordSet::Run run) const {
  const auto runs = records_.runs();
  const auto found = std::ranges::upper_bound(runs, run.first, {}, &RecordSet::Run::end);
  return run.first >= run.end || (found != runs.end() && found->first <= run.first && run.end <= found->end);
}

const Scope::Part& Scope::partOf(RecordId record) const {
  return *std::ranges::upper_bound(parts_, record, {}, [](const Part& each) { return each.records.end; });
}

RecordId Scope::numberOf(RecordId record) const {
  const Part& part = partOf(record);
  return part.firstNumber + (record - part.records.first);
}

Filter Scope::bind(const Filter& filter) const {
  return filter.withTerms([&](FilterNode& term) {
    if (!isPlace(term.field)) return;
    const ValueTest test(term);
    auto answer = std::make_shared<RecordSet>();
    for (const Part& part : parts_) {
      if (term.field != Field::Record) {
        if (test.onText(term.field == Field::File ? part.file : part.split)) answer->insert(part.records);
        continue;
      }
      for (std::uint32_t i = 0; i < part.records.end - part.records.first; ++i) {
        if (test.onNumber(static_cast<double>((part.firstNumber + i).value))) answer->insert(part.records.first + i);
      }
    }
    term.answer = std::move(answer);
  });
}

std::string Scope::describe() const {
  std::set<std::string> files;
  for (const Part& part : parts_) files.insert(part.file);
  return fmt::format("{} of {}", countOf(records_.size(), "record"),
                     files.size() == 1 ? printable(*files.begin()) : countOf(files.size(), "file"));
}

bool asksAboutPlaces(const Filter& filter) {
  return std::ranges::any_of(filter.terms(), isPlace, &FilterNode::field);
}

}  // namespace rl
