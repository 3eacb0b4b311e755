#include <map>
#include <set>

#include "core/dataset/open/read_schema.h"
#include "core/dataset/open/shard_name.h"

namespace rl {
namespace {

class TfdsSearch {
 public:
  explicit TfdsSearch(Dataset& dataset) : dataset_(dataset) {}

  void attach(Shard& shard) {
    constexpr int kMostLevels = 4;
    Location folder = shard.path.parent();
    Location below = shard.path.filename();
    for (int level = 0; level <= kMostLevels; ++level) {
      Folder& found = read(folder, level == 0);
      if (found.metadata) shard.tfdsPlace = found.metadata->placeOf(below);
      if (found.metadata && (shard.tfdsPlace || level == 0)) return use(found, shard);
      const Location name = folder.filename();
      if (name.empty() || name == "." || name == "..") folder = resolvedPath(folder);
      if (!folder.hasFilename()) return;
      below = folder.filename() / below;
      folder = folder.parent();
    }
  }

  /// Names that end in `-0000i-of-0000n` show their own gaps. A split that is absent as a whole was left out on
  /// purpose.
  void noteMissingShards() const {
    std::set<std::pair<std::size_t, std::string>> seen;
    for (const Shard& shard : dataset_.shards) {
      if (!shard.tfdsPlace || ShardName::parse(shard.path.filename())) continue;
      const TfdsMetadata& metadata = dataset_.tfds[*shard.tfds];
      const auto split = metadata.splits.find(shard.tfdsPlace->split);
      if (split == metadata.splits.end() || !seen.emplace(*shard.tfds, split->first).second) continue;
      const std::vector<std::int64_t>& lengths = split->second.shardLengths;
      for (std::size_t index = 0; index < lengths.size(); ++index) {
        const Location path =
            metadata.folder / metadata.pathOf({split->first, index, shard.tfdsPlace->pathTemplate}, lengths.size());
        if (isPresent(path)) continue;
        dataset_.fileNotices.push_back(
            {Notice::Kind::ShardMissing,
             fmt::format("{}: this shard is missing, though {} lists it", displayPath(path), kTfdsInfoFile), path});
      }
    }
  }

 private:
  struct Folder {
    std::optional<TfdsMetadata> metadata;
    std::optional<std::size_t> index;  // among the dataset's, once a shard uses it
  };

  Folder& read(const Location& folder, bool holdsShards) {
    const auto [known, fresh] = folders_.try_emplace(folder);
    if (!fresh || (!isFile(folder / kTfdsInfoFile) && !isFile(folder / kTfdsFeaturesFile))) return known->second;
    auto metadata = readTfdsMetadata(folder);
    if (!metadata && (holdsShards || isFile(folder / kTfdsFeaturesFile))) {
      dataset_.fileNotices.push_back({Notice::Kind::MetadataInvalid, metadata.error().message(), folder});
    } else if (metadata && (!metadata->features.empty() || !metadata->splits.empty())) {
      known->second.metadata = std::move(*metadata);
    }
    return known->second;
  }

  void use(Folder& folder, Shard& shard) {
    if (!folder.index) {
      folder.index = dataset_.tfds.size();
      dataset_.tfds.push_back(*folder.metadata);
    }
    shard.tfds = folder.index;
    if (shard.tfdsPlace) shard.split = shard.tfdsPlace->split == "validation" ? "val" : shard.tfdsPlace->split;
  }

  Dataset& dataset_;
  std::map<Location, Folder> folders_;
};

}  // namespace

void attachTfdsMetadata(Dataset& dataset) {
  TfdsSearch search(dataset);
  for (Shard& shard : dataset.shards) search.attach(shard);
  search.noteMissingShards();
}

}  // namespace rl
