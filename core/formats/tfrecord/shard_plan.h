#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/dataset/open/shard_name.h"
#include "core/export/sink.h"

namespace rl {

struct PlannedShard : PlannedFile {
  /// The record count that `name` states now, if it is a name that states one.
  std::optional<std::uint64_t> statedCount;
  std::optional<IndexNaming> index;
  std::optional<std::size_t> tfds;  ///< an index into Dataset::tfds
  std::optional<TfdsPlace> tfdsPlace;
};

struct ShardPlan {
  std::string fileFormat;  ///< as TFDS calls it
  std::vector<PlannedShard> files;
  /// What goes before the names of the sources: the way down to them from TFDS's files, if those lie higher up.
  Location prefix;
  std::vector<Location> tfdsFolders;  ///< where each of Dataset::tfds goes
};

/// Decides which records go to which file. Reads no record unless they are to be rearranged.
Result<ShardPlan> planShards(Export& run, ContainerKind kind);

}  // namespace rl
