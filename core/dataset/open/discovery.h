#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/base/job.h"
#include "core/container/container.h"
#include "core/dataset/notice.h"

/// From what the user typed to a list of files.
namespace rl {

struct Candidate {
  Location path;
  Expectation expectation = Expectation::Stray;
  Location inputFolder;     ///< the folder that the user named, or else the file's own
  bool namedAlone = false;  ///< given by its own name, so that absent siblings are no loss
};

struct Discovery {
  std::vector<Candidate> candidates;  ///< in the order given, each file once
  std::vector<Location> folders;      ///< those among the inputs
  std::vector<Notice> notices;
};

/// Expands folders, globs and `name@N`. Hidden files and folders are passed over unless named.
Result<Discovery> discoverFiles(const std::vector<std::string>& inputs, const Job& job);

/// Tells the files that are shards, whatever they hold, by their likeness to those that hold records.
class SiblingNames {
 public:
  void add(const Location& shard);
  bool include(const Location& path) const;

 private:
  /// The shards of one folder that have one extension.
  struct Family {
    std::string commonStart;
    std::set<std::string> patterns;
  };

  std::set<std::string> patterns_;
  std::map<std::pair<Location, Location>, Family> families_;
};

struct ShardSets {
  std::vector<Notice> missing;
  std::vector<Location> unopenedSiblings;
};

/// Compares `-0000i-of-0000n` names among `opened` with the sets that they belong to.
ShardSets checkShardSets(const std::vector<Candidate>& opened);

}  // namespace rl
