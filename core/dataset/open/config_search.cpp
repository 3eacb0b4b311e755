#include "core/dataset/open/read_schema.h"

namespace rl {
namespace {

constexpr const char* kConfigName = "pipeline.config";

bool namesAnyShard(const TrainerConfig& config, const Dataset& dataset) {
  return std::ranges::any_of(
      dataset.shards, [&](const Shard& shard) { return config.readerOf(shard.path, shard.split).reads(shard.path); });
}

std::optional<TrainerConfig> findConfig(Dataset& dataset) {
  for (const Location& folder : {dataset.shards.front().inputFolder, dataset.root}) {
    if (folder.empty() || !isFile(folder / kConfigName)) continue;
    Result<TrainerConfig> config = readTrainerConfig(folder / kConfigName);
    if (config) return std::move(*config);
    dataset.fileNotices.push_back({Notice::Kind::MetadataInvalid,
                                   config.error().message() + "; the data is not held to it", folder / kConfigName});
    return std::nullopt;
  }
  std::vector<Location> folders = foldersNear(dataset.root);
  folders.push_back(dataset.root.parent());
  for (const Location& folder : folders) {
    Result<TrainerConfig> config = readTrainerConfig(folder / kConfigName);
    if (config && namesAnyShard(*config, dataset)) return std::move(*config);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Location> foldersNear(const Location& folder) {
  const Location above = resolvedPath(folder).parent();
  return {folder / "annotations", folder / "training", above / "annotations", above / "training"};
}

Result<> attachTrainerConfig(Dataset& dataset) {
  std::optional<TrainerConfig> config;
  if (dataset.options.config.empty()) {
    config = findConfig(dataset);
  } else {
    RL_ASSIGN(config, readTrainerConfig(dataset.options.config));
  }
  if (!config) return {};
  dataset.config = std::make_shared<TrainerConfig>(std::move(*config));
  for (Shard& shard : dataset.shards) shard.reader = &dataset.config->readerOf(shard.path, shard.split);
  return {};
}

}  // namespace rl
