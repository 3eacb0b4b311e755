#include "core/dataset/dataset.h"

#include <algorithm>

#include "core/container/tfrecord/crc32c.h"
#include "core/dataset/label_source.h"

namespace rl {

std::vector<Notice> Dataset::notices() const {
  std::vector<Notice> all = fileNotices;
  all.insert(all.end(), schemaNotices.begin(), schemaNotices.end());
  std::ranges::stable_sort(all, {}, &Notice::severity);
  return all;
}

Result<> Dataset::checkUnchanged() const {
  for (const Shard& shard : shards) RL_TRY(shard.container->file().checkUnchanged());
  return {};
}

bool Dataset::isSource(const Location& path) const {
  const auto same = [&](const Location& source) { return isSameFile(path, source); };
  return std::ranges::any_of(shards, same, &Shard::path) || (config && same(config->path)) ||
         (labels && labels->holds(path)) ||
         std::ranges::any_of(schema->labelMaps.maps, [&](const LabelMapPtr& map) { return same(map->file().path); });
}

Result<> Dataset::checkNotSource(const Location& path) const {
  if (!isSource(path)) return {};
  return failAt(path, ErrorCode::OutputRefused, "this is one of the dataset's own files, which are never overwritten");
}

Result<> Dataset::checkOutside(const Location& folder) const {
  const Location target = resolvedPath(folder);
  for (const Shard& shard : shards) {
    if (!folder.empty() && (isWithin(resolvedPath(shard.path), target) || isWithin(root / shard.name, target))) {
      return failAt(folder, ErrorCode::OutputRefused, "this folder holds the source {}; choose another",
                    displayPath(shard.name));
    }
  }
  for (const Location& input : inputFolders) {
    if (!folder.empty() && isWithin(target, resolvedPath(input))) {
      return failAt(folder, ErrorCode::OutputRefused,
                    "this lies inside the dataset's folder {}; choose a place outside it", displayPath(input));
    }
  }
  return {};
}

Location Dataset::sidecarName(const Location& path) const {
  const Location location = resolvedPath(path.parent()) / path.filename();
  return isWithin(location, root) ? location.relativeTo(root) : path.filename();
}

bool Dataset::hasKey(std::string_view key) const {
  return std::ranges::find(sampledKeys, key, &FeatureKey::key) != sampledKeys.end();
}

bool Dataset::mixesTfdsWithOthers() const {
  return !tfds.empty() && std::ranges::any_of(shards, [](const Shard& shard) { return !shard.tfds; });
}

ImageFolder Dataset::imageFolder(std::size_t shard) const {
  const Shard& file = shards[shard];
  return {options.imageFolder.empty() ? file.path.parent() : options.imageFolder, file.path.stem()};
}

std::string Dataset::describe(RecordId id) const {
  const RecordPlace place = index.place(id);
  const Shard& shard = shards[place.shard];
  return fmt::format("{}, record {} at {}", displayPath(shard.path), id.value, shard.container->describe(place.key));
}

std::uint64_t Dataset::bytesOf(RecordId id) const {
  const std::size_t chunk = index.chunkOf(id);
  return shards[index.chunk(chunk).shard].container->bytesOf(index.chunk(chunk),
                                                             id - index.recordsOfChunk(chunk).first);
}

std::string Dataset::fingerprint() const {
  std::uint32_t ofNames = 0;
  std::uint32_t ofRecords = 0;
  for (const Shard& shard : shards) ofNames = crc32c(shard.name.text() + '\n', ofNames);
  for (std::size_t i = 0; i < index.chunkCount(); ++i) {
    const std::vector<std::uint32_t>& checksums = index.chunk(i).checksums;
    ofRecords =
        crc32c({reinterpret_cast<const char*>(checksums.data()), checksums.size() * sizeof(std::uint32_t)}, ofRecords);
  }
  return fmt::format("{}-{:08x}{:08x}", index.size(), ofNames, ofRecords);
}

}  // namespace rl
