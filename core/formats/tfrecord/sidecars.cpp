#include "core/formats/tfrecord/sidecars.h"

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "core/edit/ops/ops.h"
#include "core/edit/recipe/edit_json.h"
#include "core/edit/recipe/recipe.h"
#include "core/formats/tfrecord/tfds_files.h"

namespace rl {
namespace {

class SidecarMaker {
 public:
  SidecarMaker(Export& run, const ShardPlan& plan, std::span<const ExportTally> written)
      : source_(*run.source),
        dataset_(run.dataset()),
        options_(run.options),
        plan_(plan),
        written_(written),
        report_(run.report) {}

  Result<std::vector<Sidecar>> run(const std::vector<FeatureEdits>& featureEdits) {
    RL_TRY(addLabelMaps());
    for (std::size_t index = 0; index < dataset_.tfds.size(); ++index) RL_TRY(addTfdsFiles(index, featureEdits[index]));
    RL_TRY(addRecipe());
    return std::move(sidecars_);
  }

 private:
  /// New shards all lie at the top of the folder, and so must what describes them.
  Location nameOf(const Location& path) const {
    return options_.makesNewFiles() ? path.filename() : plan_.prefix / dataset_.sidecarName(path);
  }

  bool isTfdsLabelFile(const LabelMap& map) const {
    if (!map.file().path.text().ends_with(kTfdsLabelsEnding)) return false;
    for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) {
      const RecordLabelMaps used = source_.schema()->labelMaps.forShard(shard);
      if (dataset_.shards[shard].tfds && (used.objects == &map || used.image == &map)) return true;
    }
    return false;
  }

  Result<> add(Location name, std::string bytes) {
    const auto same = std::ranges::find(sidecars_, name, &Sidecar::name);
    if (same != sidecars_.end() && same->bytes == bytes) return {};
    if (same != sidecars_.end() || std::ranges::count(report_.files, name, &ExportedFile::name) > 0)
      return refuseSecondFile(name);
    sidecars_.push_back({std::move(name), std::move(bytes)});
    return {};
  }

  Result<> addLabelMaps() {
    const LabelMaps& maps = source_.schema()->labelMaps;
    std::set<std::size_t> used;
    for (const auto role : {&LabelMaps::Use::objects, &LabelMaps::Use::image}) {
      const std::set<std::size_t> all = maps.usedAs(role);
      used.insert(
          all.begin(),
          options_.makesNewFiles() && !all.empty() ? std::next(all.begin()) : all.end());  // then they are alike
    }
    for (const std::size_t index : used) {
      const LabelMap& map = *maps.maps[index];
      if (!isTfdsLabelFile(map)) RL_TRY(add(nameOf(map.file().path), map.serialize()));
    }
    return {};
  }

  Result<> addTfdsFiles(std::size_t index, const FeatureEdits& edits) {
    std::vector<TfdsShard> shards;
    for (std::size_t i = 0; i < plan_.files.size(); ++i) {
      if (plan_.files[i].tfds == index) shards.push_back({plan_.files[i].tfdsPlace, written_[i]});
    }
    if (shards.empty()) return checkJoins(dataset_.tfds[index]);
    std::map<std::string, const LabelMap*> labelMaps;
    for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) {
      const RecordLabelMaps used = source_.schema()->labelMaps.forShard(shard);
      for (const LabelMap* map : {used.objects, used.image}) {
        if (map && dataset_.shards[shard].tfds == index && isTfdsLabelFile(*map))
          labelMaps[map->file().path.filename()] = map;
      }
    }
    RL_ASSIGN(auto files, makeTfdsFiles(dataset_.tfds[index], edits, labelMaps, shards, report_.warnings));
    for (Sidecar& file : files) RL_TRY(add(plan_.tfdsFolders[index] / file.name, std::move(file.bytes)));
    return {};
  }

  /// Its records have gone into the shards of the first TFDS folder, whose description must then fit them.
  Result<> checkJoins(const TfdsMetadata& other) const {
    const TfdsMetadata& first = dataset_.tfds[*dataset_.shards.front().tfds];
    if (std::ranges::is_permutation(first.features, other.features)) return {};
    return fail("{} and {} have different features, so TFDS could not read them as one; export them apart",
                displayPath(first.folder), displayPath(other.folder));
  }

  /// As `rlens` takes them, since a recipe is replayed there.
  std::string describeOptions() const {
    std::vector<std::string> flags;
    if (options_.shards) flags.push_back(fmt::format("--shards {}", *options_.shards));
    if (options_.shuffleSeed) flags.push_back(fmt::format("--shuffle {}", *options_.shuffleSeed));
    if (!options_.splits.empty()) flags.push_back("--split " + formatSplitShares(options_.splits));
    if (!options_.groupBy.empty()) flags.push_back(fmt::format("--group-by '{}'", options_.groupBy));
    if (options_.compression) flags.push_back(fmt::format("--compress {}", kCompressionNames[*options_.compression]));
    if (options_.partDuplicates) flags.emplace_back("--part-duplicates");
    if (options_.daliIndex) flags.emplace_back("--index");
    if (options_.skipDamaged) flags.emplace_back("--skip-damaged");
    return join(flags, " ");
  }

  Result<> addRecipe() {
    Json recipe = recipeToJson(source_);
    RecordSet unselected(RecordSet::Run{RecordId(0), RecordId(options_.only ? dataset_.index.size() : 0)});
    if (options_.only) unselected.erase(*options_.only);
    if (!unselected.empty())
      recipe["steps"].push_back(editToJson({op::DropRecords(), std::move(unselected)}, dataset_));
    if (recipe["steps"].empty() && !options_.rearranges()) return {};
    if (const std::string flags = describeOptions(); !flags.empty()) recipe["note"] = "Exported with " + flags;
    return add("recipe.json", formatSavedJson(recipe));
  }

  const EditedDataset& source_;
  const Dataset& dataset_;
  const ExportOptions& options_;
  const ShardPlan& plan_;
  std::span<const ExportTally> written_;
  ExportReport& report_;
  std::vector<Sidecar> sidecars_;
};

}  // namespace

Result<std::vector<Sidecar>> makeSidecars(Export& run, const ShardPlan& plan, std::span<const ExportTally> written,
                                          const std::vector<FeatureEdits>& featureEdits) {
  return SidecarMaker(run, plan, written).run(featureEdits);
}

}  // namespace rl
