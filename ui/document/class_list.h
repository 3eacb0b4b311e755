#pragma once

#include <string>
#include <vector>

#include "core/dataset/statistics.h"
#include "core/workspace/history.h"

namespace rl::ui {

/// The classes as the window shows them. Order and colours are set by the first count and then hold still, so that
/// rows do not jump and digit keys keep their meaning while the user works.
class ClassList {
 public:
  void update(const Statistics& statistics, const History& history);

  /// Those that are in use or were, and then those that only a label map has.
  const std::vector<ClassCount>& all() const { return all_; }
  std::span<const ClassCount> inUse() const { return std::span(all_).first(inUse_); }
  const ClassColours& colours() const { return colours_; }
  QColor colourOf(const ClassCount& each) const { return colours_[displayTitle({each.id, each.name})]; }

 private:
  void inheritFromRenames(const History& history);

  std::vector<ClassCount> all_;
  std::size_t inUse_ = 0;
  std::map<std::string, std::size_t> ranks_;
  ClassColours colours_;
};

}  // namespace rl::ui
