#pragma once

#include <string>
#include <vector>

#include "core/edit/renumbering.h"
#include "core/workspace/journal/journal_format.h"

namespace rl::journal {

/// A journal, and the open files whose edits it holds. No two of those come from the same file of the journal.
struct Source {
  struct Claim {
    std::size_t shard = 0;  ///< of the open dataset
    std::size_t file = 0;   ///< of the journal's header
    bool changed = false;   ///< it is another version of that file
  };

  Location path;
  Saved saved;
  std::vector<Claim> claims;
  RecordSet changed;        ///< the journal's records that the claimed files no longer hold
  Renumbering renumbering;  ///< from the journal's records to those of the claimed files
};

struct Search {
  Header next;                        ///< for a journal of the open files
  std::vector<Source> sources;        ///< the oldest first
  std::vector<std::string> problems;  ///< about journals that could not be read
};

/// Finds for each file the one journal that speaks for it: the newest that was written for the same content, wherever
/// that lay and whatever was open beside it; or else the newest for an earlier version of the file.
/// Fails only if the job is stopped.
Result<Search> search(const Location& folder, const Dataset& dataset, Job& job);

/// The names that stand for other ids in `now` than in `then`, and those that have taken over an id. Either may be
/// null.
std::set<std::string> namesThatMoved(const LabelMap* then, const LabelMap* now);

}  // namespace rl::journal
