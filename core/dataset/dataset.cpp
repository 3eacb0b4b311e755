#include "core/dataset/dataset.h"

#include <algorithm>

#include "core/record/crc32c.h"

namespace rl {

std::vector<Notice> Dataset::notices() const {
  std::vector<Notice> all = fileNotices;
  all.insert(all.end(), schemaNotices.begin(), schemaNotices.end());
  std::ranges::stable_sort(all, {}, &Notice::severity);
  return all;
}

Result<> Dataset::checkUnchanged() const {
  for (const Shard& shard : shards) RL_TRY(shard.source->file().checkUnchanged());
  return {};
}

bool Dataset::isSource(const fs::path& path) const {
  std::error_code ignored;
  const auto same = [&](const fs::path& source) { return fs::equivalent(path, source, ignored); };
  return std::ranges::any_of(shards, same, &Shard::path) ||
         std::ranges::any_of(schema->labelMaps.maps, [&](const LabelMapPtr& map) { return same(map->file().path); });
}

Result<> Dataset::checkNotSource(const fs::path& path) const {
  if (!isSource(path)) return {};
  return fail("{}: this is one of the dataset's own files, which are never overwritten", displayPath(path));
}

Result<> Dataset::checkOutside(const fs::path& folder) const {
  const fs::path target = resolvedPath(folder);
  for (const Shard& shard : shards) {
    if (!folder.empty() && (isWithin(resolvedPath(shard.path), target) || isWithin(root / shard.name, target))) {
      return fail("{}: this folder holds the source {}; choose another", displayPath(folder), displayPath(shard.name));
    }
  }
  for (const fs::path& input : inputFolders) {
    if (!folder.empty() && isWithin(target, resolvedPath(input))) {
      return fail("{}: this lies inside the dataset's folder {}; choose a place outside it", displayPath(folder),
                  displayPath(input));
    }
  }
  return {};
}

fs::path Dataset::sidecarName(const fs::path& path) const {
  const fs::path location = resolvedPath(path.parent_path()) / path.filename();
  return isWithin(location, root) ? location.lexically_relative(root) : path.filename();
}

bool Dataset::hasKey(std::string_view key) const {
  return std::ranges::find(sampledKeys, key, &FeatureKey::key) != sampledKeys.end();
}

bool Dataset::mixesLayouts() const {
  return std::ranges::count(schemaNotices, Notice::Kind::LayoutMismatch, &Notice::kind) > 0;
}

bool Dataset::mixesTfdsWithOthers() const {
  return !tfds.empty() && std::ranges::any_of(shards, [](const Shard& shard) { return !shard.tfds; });
}

ImageFolder Dataset::imageFolder(std::size_t shard) const {
  const Shard& file = shards[shard];
  return {options.imageFolder.empty() ? file.path.parent_path() : options.imageFolder, file.path.stem()};
}

std::string Dataset::describe(RecordId id) const {
  const RecordPlace place = index.place(id);
  return fmt::format("{}, record {} at byte {}", displayPath(shards[place.shard].path), id.value, place.offset.value);
}

std::string Dataset::fingerprint() const {
  std::uint32_t ofNames = 0;
  std::uint32_t ofRecords = 0;
  for (const Shard& shard : shards) ofNames = crc32c(shard.name.native() + '\n', ofNames);
  for (std::size_t i = 0; i < index.chunkCount(); ++i) {
    const std::vector<std::uint32_t>& checksums = index.chunk(i).checksums;
    ofRecords =
        crc32c({reinterpret_cast<const char*>(checksums.data()), checksums.size() * sizeof(std::uint32_t)}, ofRecords);
  }
  return fmt::format("{}-{:08x}{:08x}", index.size(), ofNames, ofRecords);
}

}  // namespace rl
