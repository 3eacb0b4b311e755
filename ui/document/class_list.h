#pragma once

#include <string>
#include <vector>

#include "core/dataset/catalog/statistics.h"
#include "core/workspace/history.h"

namespace rl::ui {

/// The classes as the window shows them. The first count gives each a rank, and with it a row, a colour and a digit
/// key. Ranks go to the journal and only the user changes them, so that a key keeps its meaning from one day to the
/// next.
class ClassList {
 public:
  static constexpr std::size_t kKeys = 9;

  ClassList() = default;
  explicit ClassList(std::shared_ptr<const ClassRanks> ranks) : ranks_(std::move(ranks)) {}

  void update(const Statistics& statistics, const History& history);

  /// Those that have a rank, and then those that only a label map has.
  const std::vector<ClassCount>& all() const { return all_; }
  std::span<const ClassCount> inUse() const { return std::span(all_).first(inUse_); }
  /// Another pointer whenever they have changed.
  const std::shared_ptr<const ClassRanks>& ranks() const { return ranks_; }
  /// Keys are the digits from 1.
  std::optional<std::size_t> keyOf(const ClassCount& each) const;
  const ClassCount* withKey(std::size_t key) const;
  const ClassCount* withTitle(const std::string& title) const;
  const ClassColours& colours() const { return colours_; }
  QColor colourOf(const ClassCount& each) const { return colours_[displayTitle({each.id, each.name})]; }

 private:
  void chooseColours(const Statistics& statistics, History history);

  std::vector<ClassCount> all_;
  std::size_t inUse_ = 0;
  std::shared_ptr<const ClassRanks> ranks_ = std::make_shared<ClassRanks>();
  ClassColours colours_;
};

}  // namespace rl::ui
