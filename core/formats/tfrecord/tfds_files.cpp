#include "core/formats/tfrecord/tfds_files.h"

#include <algorithm>
#include <map>

#include <nlohmann/json.hpp>

#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/container/tfrecord/framing.h"

namespace rl {
namespace {

/// Of the files that TFDS keeps for a feature, after a name that it derives from the feature's place.
constexpr std::array<std::string_view, 4> kFeatureFileEndings{kTfdsLabelsEnding, ".image.json", ".text.subwords",
                                                              ".text.tokens"};

template <typename Map>
auto& entryFor(Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found != map.end() ? found->second : map[std::string(key)];
}

void tallyFeatures(FeatureEdits& edits, const Record& record) {
  ++edits.records;
  record.example.forEachFeature(
      [&](std::string_view key, const FeatureView& feature) { entryFor(edits.keys, key).add(feature); });
  if (!record.edited()) return;
  thread_local Example unedited;
  unedited.parse(record.stored.payload);
  unedited.forEachFeature([&](std::string_view key, const FeatureView& before) {
    const FeatureView* after = record.example.find(key);
    if (after && after->kind() == before.kind() && after->size() == before.size()) return;
    std::set<FeatureKind>& kinds = entryFor(edits.changed, key);
    if (before.kind() != FeatureKind::None) kinds.insert(before.kind());
  });
  record.example.forEachFeature([&](std::string_view key, const FeatureView&) {
    if (!unedited.find(key)) entryFor(edits.changed, key);
  });
}

std::vector<KeyMove> keyMovesOf(const EditedDataset& source) {
  std::vector<KeyMove> moves;
  for (const StepPtr& step : source.steps()) {
    const bool everywhere = step->edit.coversEverything() && !step->edit.scope;
    if (const auto& move = step->traits.movedKey)
      moves.push_back({std::string(move->from), std::string(move->to), everywhere});
  }
  return moves;
}

Result<std::optional<RewrittenFeatures>> rewriteFeaturesIn(const TfdsMetadata& metadata, const FeatureEdits& edits,
                                                           const std::map<std::string, std::size_t>& classCounts) {
  if (metadata.features.empty()) return std::nullopt;
  const Location path = metadata.folder / kTfdsFeaturesFile;
  RL_ASSIGN(const std::string text, readFile(path, limits::kSidecarBytes));
  return inFile(path, rewriteTfdsFeatures(text, edits, classCounts));
}

std::map<std::string, TfdsSplit> describeSplits(std::size_t index, const ShardPlan& plan,
                                                std::span<const ExportTally> written,
                                                std::vector<std::string>& warnings) {
  std::map<std::string, TfdsSplit> splits;
  for (std::size_t i = 0; i < written.size(); ++i) {
    const std::optional<TfdsPlace>& place = plan.files[i].tfdsPlace;
    if (!place || plan.files[i].tfds != index) continue;
    TfdsSplit& split = splits[place->split];
    split.pathTemplate = place->pathTemplate;
    split.shardLengths.resize(std::max(split.shardLengths.size(), place->index + 1));
    split.shardLengths[place->index] = static_cast<std::int64_t>(written[i].records);
    split.payloadBytes += written[i].bytes - written[i].records * kFramingBytes;
  }
  // TFDS passes over an empty shard, but fails on an empty split.
  std::erase_if(splits, [&](const auto& split) {
    if (std::ranges::max(split.second.shardLengths) > 0) return false;
    warnings.push_back(
        fmt::format("the split \"{}\" has no records, so {} leaves it out", printable(split.first), kTfdsInfoFile));
    return true;
  });
  return splits;
}

Result<std::string> withFileFormat(std::string_view infoJson, const std::string& format) {
  RL_ASSIGN(Json info, decodeText(infoJson).and_then(parseJson));
  if (!info.is_object()) return fail("it is no JSON object");
  for (const char* key : {"file_format", "alternativeFileFormats"}) info.erase(key);
  info["fileFormat"] = format;
  return dumpJson(info, 2);
}

Result<std::string> revisedInfo(const std::string& text, Export& run, std::size_t index, const ShardPlan& plan,
                                std::span<const ExportTally> written,
                                const std::optional<RewrittenFeatures>& features) {
  const TfdsMetadata& metadata = run.dataset().tfds[index];
  Result<std::string> info = text;
  if (!metadata.splits.empty())
    info = rewriteTfdsInfo(text, describeSplits(index, plan, written, run.report.warnings),
                           features ? &*features : nullptr);
  return info && metadata.fileFormat != plan.fileFormat ? withFileFormat(*info, plan.fileFormat) : info;
}

/// A feature's file follows it to its new name, and goes when it goes.
std::vector<std::string> laterNamesOf(const std::string& name, const std::optional<RewrittenFeatures>& features) {
  const auto ending =
      std::ranges::find_if(kFeatureFileEndings, [&](std::string_view each) { return name.ends_with(each); });
  if (ending == kFeatureFileEndings.end()) return {};
  if (!features) return {name};
  const auto fileOf = [&](const TfdsFeature& feature) {
    return feature.labelsFile.substr(0, feature.labelsFile.size() - kTfdsLabelsEnding.size()) + std::string(*ending);
  };
  for (const auto& [before, successors] : features->successors) {
    if (fileOf(before) == name) return listOf(successors, fileOf);
  }
  return {name};
}

/// The label files that the shards of one TFDS folder use, by name.
std::map<std::string, const LabelMap*> labelFilesOf(std::size_t index, const EditedDataset& source) {
  std::map<std::string, const LabelMap*> files;
  for (std::size_t shard = 0; shard < source.dataset().shards.size(); ++shard) {
    const RecordLabelMaps used = source.schema()->labelMaps.forShard(shard);
    for (const LabelMap* map : {used.objects, used.image}) {
      if (map && source.dataset().shards[shard].tfds == index && isTfdsLabelFile(*map, source))
        files[map->file().path.filename()] = map;
    }
  }
  return files;
}

}  // namespace

Result<std::vector<FeatureEdits>> surveyFeatureEdits(const Export& run) {
  const EditedDataset& source = *run.source;
  const Dataset& dataset = source.dataset();
  std::vector<FeatureEdits> folders(dataset.tfds.size());
  if (folders.empty() || source.steps().empty()) return folders;
  RL_ASSIGN(const auto chunks,
            surveyKeptRecords<FeatureEdits>(source, run.options, "Comparing features", run.job, tallyFeatures));
  for (std::size_t chunk = 0; chunk < chunks.size(); ++chunk) {
    const auto index = dataset.shards[dataset.index.chunk(chunk).shard].tfds;
    if (!index) continue;
    FeatureEdits& edits = folders[run.options.makesNewFiles() ? *dataset.shards.front().tfds : *index];
    edits.records += chunks[chunk].records;
    for (const auto& [key, tally] : chunks[chunk].keys) edits.keys[key].add(tally);
    for (const auto& [key, kinds] : chunks[chunk].changed) edits.changed[key].insert(kinds.begin(), kinds.end());
  }
  for (std::size_t index = 0; index < folders.size(); ++index) {
    if (folders[index].records > 0) folders[index].moves = keyMovesOf(source);
    RL_TRY(rewriteFeaturesIn(dataset.tfds[index], folders[index], {}));
  }
  return folders;
}

bool isTfdsLabelFile(const LabelMap& map, const EditedDataset& source) {
  if (!map.file().path.text().ends_with(kTfdsLabelsEnding)) return false;
  for (std::size_t shard = 0; shard < source.dataset().shards.size(); ++shard) {
    const RecordLabelMaps used = source.schema()->labelMaps.forShard(shard);
    if (source.dataset().shards[shard].tfds && (used.objects == &map || used.image == &map)) return true;
  }
  return false;
}

Result<std::vector<Sidecar>> makeTfdsFiles(Export& run, std::size_t index, const FeatureEdits& edits,
                                           const ShardPlan& plan, std::span<const ExportTally> written) {
  const TfdsMetadata& metadata = run.dataset().tfds[index];
  if (std::ranges::count(plan.files, index, &PlannedShard::tfds) == 0) {
    // Its records have gone into the shards of the first TFDS folder, whose description must then fit them.
    const TfdsMetadata& first = run.dataset().tfds[*run.dataset().shards.front().tfds];
    if (std::ranges::is_permutation(first.features, metadata.features)) return {};
    return fail("{} and {} have different features, so TFDS could not read them as one; export them apart",
                displayPath(first.folder), displayPath(metadata.folder));
  }
  const std::map<std::string, const LabelMap*> labelMaps = labelFilesOf(index, *run.source);
  std::map<std::string, std::size_t> classCounts;
  for (const auto& [name, map] : labelMaps) {
    if (!map->file().bytes) classCounts[name] = map->classes().size();
  }
  RL_ASSIGN(const auto features, rewriteFeaturesIn(metadata, edits, classCounts));
  std::vector<Sidecar> files;
  for (const auto& [name, map] : labelMaps) {
    for (const std::string& later : laterNamesOf(name, features)) files.push_back({later, map->serialize()});
  }

  RL_ASSIGN(const auto entries, listFolder(metadata.folder));
  for (const FolderEntry& entry : entries) {
    const std::string name = entry.location.filename();
    const bool ofDataset =
        name == kTfdsInfoFile || name == kTfdsFeaturesFile || name == "metadata.json" || name == "LICENSE";
    const std::vector<std::string> names = ofDataset ? std::vector{name} : laterNamesOf(name, features);
    if (names.empty() || labelMaps.contains(name)) continue;
    RL_ASSIGN(std::string bytes, readFile(entry.location, limits::kSidecarBytes));
    if (name == kTfdsFeaturesFile && features) bytes = features->json;
    if (name == kTfdsInfoFile) {
      RL_ASSIGN(bytes, inFile(entry.location, revisedInfo(bytes, run, index, plan, written, features)));
    }
    for (const std::string& later : names) files.push_back({later, bytes});
  }
  return files;
}

}  // namespace rl
