#include "core/exchange/export_plan.h"

#include <algorithm>
#include <map>

#include "core/dataset/open/shard_name.h"
#include "core/exchange/splitting.h"

namespace rl {
namespace {

constexpr std::size_t kMostShards = 99'999;

std::optional<std::pair<std::string, bool>> existingIndexEnding(const Shard& shard) {
  for (const bool replaces : {false, true}) {
    for (const char* ending : {".idx", ".index", ".tfindex"}) {
      if (isFile(indexNameFor(shard.path, ending, replaces))) return std::pair(ending, replaces);
    }
  }
  return std::nullopt;
}

std::optional<std::uint64_t> statedCountOf(const Dataset& dataset, std::size_t shard) {
  const RecordSet::Run records = dataset.index.recordsOfShard(shard);
  const std::uint64_t count = records.end - records.first;
  const std::string name = dataset.shards[shard].name.filename();
  return withRecordCount(name, count, count + 1) != name ? std::optional(count) : std::nullopt;
}

class ExportPlanner {
 public:
  ExportPlanner(const EditedDatasetPtr& source, const ExportOptions& options)
      : source_(source), dataset_(source->dataset()), options_(options) {}

  Result<ExportPlan> run(const Known& known, Job& job) {
    if (options_.shards && (*options_.shards < 1 || *options_.shards > kMostShards))
      return fail("the number of shards must be from 1 to 99,999");
    if (!options_.groupBy.empty() && options_.splits.empty())
      return fail("grouping keeps records in one split, so it needs splits to be made");
    if (options_.rearranges() && dataset_.mixesTfdsWithOthers())
      return fail("TFDS shards cannot be mixed with other files; export them apart");
    if (!dataset_.tfds.empty() && std::ranges::count(options_.splits, "all", &SplitShare::name) > 0)
      return fail("TFDS keeps the name \"all\" for itself; give the split another");
    placeTfdsFolders();
    if (!options_.rearranges()) {
      for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) plan_.files.push_back(likeSource(shard));
    } else {
      RL_TRY(rearrange(known, job));
    }
    nameTfdsShards();
    RL_TRY(checkCompression());
    return std::move(plan_);
  }

 private:
  /// How many folders lie between a shard and its TFDS metadata.
  static std::ptrdiff_t depthInTfds(const Shard& shard) {
    return shard.tfdsPlace ? std::ranges::count(shard.tfdsPlace->pathTemplate, '/') : 0;
  }

  void placeTfdsFolders() {
    plan_.tfdsFolders.resize(dataset_.tfds.size());
    if (options_.makesNewFiles()) return;
    Location top = dataset_.root;
    std::vector<Location> folders(dataset_.tfds.size());
    for (const Shard& shard : dataset_.shards) {
      if (!shard.tfds) continue;
      Location& folder = folders[*shard.tfds] = (dataset_.root / shard.name).parent();
      for (auto depth = depthInTfds(shard); depth > 0; --depth) folder = folder.parent();
      if (isWithin(top, folder)) top = folder;
    }
    const auto below = [&](const Location& path) { return path == top ? Location() : path.relativeTo(top); };
    plan_.prefix = below(dataset_.root);
    std::ranges::transform(folders, plan_.tfdsFolders.begin(), below);
  }

  /// TFDS opens the names that its template gives for shards 0 to n, so those that are written are numbered anew.
  void nameTfdsShards() {
    std::map<std::pair<std::size_t, std::string>, std::vector<PlannedFile*>> splits;
    for (PlannedFile& file : plan_.files) {
      if (file.tfdsPlace) splits[{*file.tfds, file.tfdsPlace->split}].push_back(&file);
    }
    for (const auto& [split, files] : splits) {
      TfdsMetadata metadata{.name = dataset_.tfds[split.first].name};
      if (metadata.name.empty()) {
        const std::string source = std::ranges::find(dataset_.shards, split.first, &Shard::tfds)->path.filename();
        metadata.name = source.substr(0, source.find('-'));
      }
      TfdsPlace place = *files.front()->tfdsPlace;
      const auto has = [&](std::string_view text) { return place.pathTemplate.find(text) != std::string::npos; };
      if ((files.size() > 1 && !has("{SHARD_")) || (!options_.splits.empty() && !has("{SPLIT}")))
        place.pathTemplate = kTfdsUsualTemplate;
      for (place.index = 0; place.index < files.size(); ++place.index) {
        PlannedFile& file = *files[place.index];
        file.name = plan_.tfdsFolders[split.first] / metadata.pathOf(place, files.size());
        file.tfdsPlace = place;
        file.statedCount.reset();
      }
    }
  }

  PlannedFile likeSource(std::size_t index) const {
    const Shard& shard = dataset_.shards[index];
    PlannedFile file{plan_.prefix / shard.name,
                     shard.split,
                     options_.compression.value_or(shard.container->compression()),
                     dataset_.index.recordsOfShard(index),
                     statedCountOf(dataset_, index),
                     existingIndexEnding(shard),
                     shard.tfds,
                     shard.tfdsPlace};
    if (file.compression != shard.container->compression() && file.name.extension() == ".gz" &&
        file.compression != Compression::Gzip) {
      file.name = file.name.withExtension();
    }
    if (options_.daliIndex && !file.indexEnding) file.indexEnding = {".idx", false};
    return file;
  }

  std::vector<RecordId> keptOf(const RecordSet& dropped, std::size_t shard) {
    std::vector<RecordId> kept;
    for (auto [id, end] = dataset_.index.recordsOfShard(shard); id < end; ++id) {
      if (options_.only && !options_.only->contains(id)) continue;
      dropped.contains(id) ? void(++plan_.dropped) : kept.push_back(id);
    }
    return kept;
  }

  /// Splits that exist already stay apart, unless new ones are asked for.
  Result<> rearrange(const Known& known, Job& job) {
    RL_ASSIGN(const RecordSet dropped, findDropped(*source_, known.catalog.get(), job));
    std::map<std::string, std::vector<std::size_t>> shardsBySplit;
    for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) {
      shardsBySplit[options_.splits.empty() ? dataset_.shards[shard].split : ""].push_back(shard);
    }
    for (const auto& [split, shards] : shardsBySplit) {
      std::vector<RecordId> records;
      std::vector<std::size_t> sizes;
      for (const std::size_t shard : shards) {
        const std::vector<RecordId> kept = keptOf(dropped, shard);
        records.insert(records.end(), kept.begin(), kept.end());
        sizes.push_back(kept.size());
      }
      if (!options_.splits.empty()) return addNewSplits(records, known, job);
      if (options_.shuffleSeed) shuffleRecords(records, *options_.shuffleSeed);
      options_.shards ? addShards(split, shards.front(), records) : refill(shards, sizes, records);
    }
    return {};
  }

  Result<> addNewSplits(const std::vector<RecordId>& records, const Known& known, Job& job) {
    RL_ASSIGN(auto parts, splitRecords(source_, records, options_, known, job));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (options_.shuffleSeed) shuffleRecords(parts[i], *options_.shuffleSeed);
      if (parts[i].empty())
        plan_.warnings.push_back(fmt::format("the split \"{}\" gets no records", options_.splits[i].name));
      addShards(options_.splits[i].name, 0, parts[i]);
    }
    return {};
  }

  void refill(const std::vector<std::size_t>& shards, const std::vector<std::size_t>& sizes,
              std::span<const RecordId> records) {
    for (std::size_t i = 0; i < shards.size(); ++i) {
      plan_.files.emplace_back(likeSource(shards[i])).records =
          std::vector(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(sizes[i]));
      records = records.subspan(sizes[i]);
    }
  }

  void addShards(const std::string& split, std::size_t model, const std::vector<RecordId>& records) {
    const std::size_t count = options_.shards.value_or(1);
    PlannedFile like = likeSource(model);
    if (like.tfds) like.tfds = dataset_.shards.front().tfds;
    if (like.tfdsPlace && !options_.splits.empty()) like.tfdsPlace->split = split;
    for (std::size_t i = 0; i < count; ++i) {
      const auto bound = [&](std::size_t part) {
        return records.begin() + static_cast<std::ptrdiff_t>(records.size() * part / count);
      };
      PlannedFile& file = plan_.files.emplace_back(like);
      file.split = split;
      file.records = std::vector(bound(i), bound(i + 1));
      file.name = newName(like, split, i, count);
    }
  }

  std::string newName(const PlannedFile& like, const std::string& split, std::size_t index, std::size_t count) const {
    const std::string stem = split.empty() ? "data" : split;
    const std::string number = fmt::format("{:05}-of-{:05}", index, count);
    if (like.statedCount) return fmt::format("{}{:02}-{}.tfrec", stem, index, *like.statedCount);
    return fmt::format("{}{}.tfrecord{}", stem, options_.shards ? '-' + number : "",
                       like.compression == Compression::Gzip ? ".gz" : "");
  }

  Result<> checkCompression() {
    bool lostIndex = false;
    bool compressed = false;
    for (PlannedFile& file : plan_.files) {
      if (file.compression == Compression::None) continue;
      if (options_.daliIndex)
        return fail({.remedy = Remedy::Uncompress}, "DALI reads only uncompressed files, so these can have no index");
      lostIndex = std::exchange(file.indexEnding, std::nullopt) || lostIndex;
      compressed = true;
    }
    if (lostIndex)
      plan_.warnings.emplace_back("the index files are left out, because they cannot describe compressed files");
    if (compressed && !dataset_.tfds.empty()) plan_.warnings.emplace_back("TFDS reads only uncompressed files");
    return {};
  }

  const EditedDatasetPtr& source_;
  const Dataset& dataset_;
  const ExportOptions& options_;
  ExportPlan plan_;
};

}  // namespace

Location indexNameFor(Location file, const std::string& ending, bool replacesExtension) {
  return replacesExtension ? file.withExtension(ending) : Location(file.text() + ending);
}

Result<ExportPlan> planExport(const EditedDatasetPtr& source, const ExportOptions& options, const Known& known,
                              Job& job) {
  return ExportPlanner(source, options).run(known, job);
}

}  // namespace rl
