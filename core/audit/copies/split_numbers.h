#pragma once

#include "core/audit/survey/survey.h"

namespace rl {

/// A number for the split that each record is in now. Those in none get 0, and the training split 1.
class SplitNumbers {
 public:
  explicit SplitNumbers(const DatasetSurvey& survey) {
    std::map<std::string, std::uint32_t> numbers{{"", 0}, {"train", 1}};
    const auto numberOf = [&](const std::string& split) {
      return numbers.try_emplace(split, static_cast<std::uint32_t>(numbers.size())).first->second;
    };
    for (const Shard& shard : survey.dataset().shards) ofShard_.push_back(numberOf(shard.split));
    for (const AuditSummary& file : survey.files) {
      for (const auto& [split, records] : file.moved) moved_[numberOf(split)].insert(records);
    }
    for (const auto& [name, number] : numbers) names_[number] = name;
  }

  std::uint32_t of(RecordId record, std::size_t shard) const {
    for (const auto& [number, records] : moved_) {
      if (records.contains(record)) return number;
    }
    return ofShard_[shard];
  }
  std::uint32_t of(RecordId record, const Dataset& dataset) const {
    return of(record, dataset.index.place(record).shard);
  }
  bool areAllKnown() const { return std::ranges::count(ofShard_, 0) == 0; }
  const std::string& nameOf(std::uint32_t number) const { return names_.at(number); }

 private:
  std::vector<std::uint32_t> ofShard_;
  std::map<std::uint32_t, RecordSet> moved_;
  std::map<std::uint32_t, std::string> names_;
};

}  // namespace rl
