#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/workspace/journal/journal_search.h"

namespace rl::journal {

struct Restored {
  History history;
  std::vector<std::string> problems;  ///< what could not be restored
  std::vector<std::string> notes;     ///< what else the user should know
  /// A step was left out although its records are as they were, so it may come back if the files are opened otherwise.
  bool leftOutSteps = false;
  /// Files that were edited are open beside others for the first time, and none has gone or changed.
  bool joinsOtherFiles = false;
};

/// Makes one history of several journals. Each record gets the steps that its own journal holds for it, and no others.
/// Fails only if the job is stopped.
Result<Restored> restore(const Search& search, const DatasetPtr& dataset, Job& job);

/// How many steps restore() would bring back as done, without reading any record.
std::size_t countSteps(std::span<const Source> sources);

}  // namespace rl::journal
