#pragma once

#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/dataset/notice.h"
#include "core/record/identify.h"

/// From what the user typed to a list of files.
namespace rl {

struct Candidate {
  fs::path path;
  Expectation expectation = Expectation::Stray;
  fs::path inputFolder;     ///< the folder that the user named, or else the file's own
  bool namedAlone = false;  ///< given by its own name, so that absent siblings are no loss
};

struct Discovery {
  std::vector<Candidate> candidates;  ///< in the order given, each file once
  std::vector<fs::path> folders;      ///< those among the inputs
  std::vector<Notice> notices;
};

/// Expands folders, globs and `name@N`. Hidden files and folders are passed over unless named.
Result<Discovery> discoverFiles(const std::vector<std::string>& inputs, const Job& job);

struct ShardSets {
  std::vector<Notice> missing;
  std::vector<fs::path> unopenedSiblings;
};

/// Compares `-0000i-of-0000n` names among `opened` with the sets that they belong to.
ShardSets checkShardSets(const std::vector<Candidate>& opened);

}  // namespace rl
