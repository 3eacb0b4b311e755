#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "core/edit/step.h"

namespace rl {

/// Tells which of a long row of relabels can concern a record, so that ten thousand of them cost it only the few that
/// name its classes. Immutable.
class ClassStepIndex {
 public:
  /// The steps must outlive it.
  explicit ClassStepIndex(std::vector<const Step*> steps);

  /// The first step from `from` on that could change the record as it now is; the number of steps if there is none.
  std::size_t nextFor(const Record& record, std::size_t from) const {
    return from < rowEnds_.size() && rowEnds_[from] > from + kFewSteps ? lookUp(record, from) : from;
  }

 private:
  static constexpr std::size_t kFewSteps = 4;  // quicker tried than looked up

  std::size_t lookUp(const Record& record, std::size_t from) const;

  std::vector<const Step*> steps_;
  std::vector<std::size_t> rowEnds_;  // for each step, the next that is not indexed or has other layouts
  std::unordered_map<std::int64_t, std::vector<std::size_t>> byId_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> byText_;
};

}  // namespace rl
