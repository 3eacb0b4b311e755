#include "core/formats/tfrecord/shard_plan.h"

#include <algorithm>
#include <map>

#include <re2/re2.h>

#include "core/export/splitting.h"

namespace rl {
namespace {

std::optional<std::uint64_t> statedCountOf(const Dataset& dataset, std::size_t shard) {
  const std::uint64_t count = dataset.index.recordsOfShard(shard).size();
  const std::string name = dataset.shards[shard].name.filename();
  return withRecordCount(name, count, count + 1) != name ? std::optional(count) : std::nullopt;
}

class ShardPlanner {
 public:
  ShardPlanner(Export& run, ContainerKind kind)
      : run_(run),
        dataset_(run.dataset()),
        options_(run.options),
        kind_(kind),
        plan_{.fileFormat = kind == ContainerKind::ArrayRecord ? "array_record" : "tfrecord"} {}

  Result<ShardPlan> plan() {
    RL_TRY(checkShardCount(options_.shards));
    if ((options_.rearranges() || run_.movesRecords()) && dataset_.mixesTfdsWithOthers())
      return fail("TFDS shards cannot be mixed with other files; export them apart");
    if (!dataset_.tfds.empty() && std::ranges::count(options_.splits, "all", &SplitShare::name) > 0)
      return fail("TFDS keeps the name \"all\" for itself; give the split another");
    placeTfdsFolders();
    if (!options_.rearranges() && !run_.regroups()) {
      for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) plan_.files.push_back(likeSource(shard));
    } else {
      RL_TRY(rearrange());
    }
    nameTfdsShards();
    RL_TRY(checkCompression());
    for (PlannedShard& file : plan_.files) file.mayBeRenamed = file.statedCount.has_value();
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
    std::map<std::pair<std::size_t, std::string>, std::vector<PlannedShard*>> splits;
    for (PlannedShard& file : plan_.files) {
      if (file.tfdsPlace) splits[{*file.tfds, file.tfdsPlace->split}].push_back(&file);
    }
    for (const auto& [split, files] : splits) {
      TfdsMetadata metadata{.name = dataset_.tfds[split.first].name, .fileFormat = plan_.fileFormat};
      if (metadata.name.empty()) {
        const std::string source = std::ranges::find(dataset_.shards, split.first, &Shard::tfds)->path.filename();
        metadata.name = source.substr(0, source.find('-'));
      }
      TfdsPlace place = *files.front()->tfdsPlace;
      const auto has = [&](std::string_view text) { return place.pathTemplate.find(text) != std::string::npos; };
      if ((files.size() > 1 && !has("{SHARD_")) || ((!options_.splits.empty() || hasNewSplit_) && !has("{SPLIT}")))
        place.pathTemplate = kTfdsUsualTemplate;
      for (place.index = 0; place.index < files.size(); ++place.index) {
        PlannedShard& file = *files[place.index];
        file.name = plan_.tfdsFolders[split.first] / metadata.pathOf(place, files.size());
        file.tfdsPlace = place;
        file.statedCount.reset();
      }
    }
  }

  /// For a file of another kind than its source.
  Location convertedName(const Shard& shard) const {
    static const RE2 ending(R"((?i)\.(tf_?records?|records?|tfrecs?|tfr|array_?records?)($|[-.]))", RE2::Latin1);
    if (shard.container->kind() == ContainerKind::Labels)
      return (shard.split.empty() ? "data" : shard.split) + '.' + plan_.fileFormat;
    std::string name = (shard.name.extension() == ".gz" ? shard.name.withExtension() : shard.name).filename();
    if (!RE2::Replace(&name, ending, '.' + plan_.fileFormat + "\\2")) name += '.' + plan_.fileFormat;
    return shard.name.withFilename(name);
  }

  PlannedShard likeSource(std::size_t index) const {
    const Shard& shard = dataset_.shards[index];
    const bool isSameKind = shard.container->kind() == kind_;
    PlannedShard file{
        {.name = plan_.prefix / (isSameKind ? shard.name : convertedName(shard)),
         .split = shard.split,
         .compression = options_.compression.value_or(isSameKind ? shard.container->compression() : Compression::None),
         .records = dataset_.index.recordsOfShard(index)},
        isSameKind ? statedCountOf(dataset_, index) : std::nullopt,
        isSameKind && kind_ == ContainerKind::TfRecord ? findIndexOf(shard.path) : std::nullopt,
        shard.tfds,
        shard.tfdsPlace};
    if (file.compression != shard.container->compression() && file.name.extension() == ".gz" &&
        file.compression != Compression::Gzip) {
      file.name = file.name.withExtension();
    }
    if (options_.daliIndex && !file.index) file.index = {".idx", false};
    return file;
  }

  /// Records that go to files together.
  struct Group {
    std::vector<std::size_t> shards;  ///< the sources whose names those files keep
    std::vector<std::size_t> sizes;
    std::vector<RecordId> records;
  };
  using Groups = std::map<std::pair<std::string, std::size_t>, Group>;

  /// Puts those that are exported at the end of the group's last file.
  Result<> append(Group& group, RecordSet::Run records, const RecordSet& dropped, const RecordSet& elsewhere = {}) {
    const std::size_t before = group.records.size();
    for (auto [id, end] = records; id < end; ++id) {
      if ((options_.only && !options_.only->contains(id)) || elsewhere.contains(id)) continue;
      dropped.contains(id) ? void(++run_.report.dropped) : group.records.push_back(id);
    }
    if (group.records.size() == before) return {};
    if (!group.sizes.empty()) group.sizes.back() += group.records.size() - before;
    return checkMayJoin(dataset_.index.place(group.records.front()).shard, dataset_.index.place(records.first).shard);
  }

  /// Splits that exist already stay apart, unless new ones are asked for. So do layouts, while files keep their names.
  /// Records that were moved or added follow the others of their split.
  Result<Groups> groupRecords() {
    const Catalog* cached = run_.known.catalog.get();
    RL_ASSIGN(const RecordSet dropped, findDropped(*run_.source, cached, run_.job));
    std::map<std::string, RecordSet> arrivals;
    if (run_.movesRecords() && options_.splits.empty()) {
      RL_ASSIGN(arrivals, findMoved(*run_.source, cached, run_.job));
    }
    RecordSet moved;
    for (const auto& [split, records] : arrivals) moved.insert(records);
    Groups groups;
    const auto groupOf = [&](const std::string& split, std::size_t shard) -> Group& {
      const std::size_t layout = run_.source->schema()->layouts.indexOf(shard);
      return groups[{options_.splits.empty() ? split : "", options_.makesNewFiles() ? 0 : layout}];
    };
    for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) {
      Group& group = groupOf(dataset_.shards[shard].split, shard);
      if (!dataset_.shards[shard].model) {
        group.shards.push_back(shard);
        group.sizes.push_back(0);
      }
      RL_TRY(append(group, dataset_.index.recordsOfShard(shard), dropped, moved));
    }
    for (const auto& [split, records] : arrivals) {
      for (std::size_t shard = 0; shard < dataset_.shards.size(); ++shard) {
        const RecordSet leaving = RecordSet(dataset_.index.recordsOfShard(shard)).within(records);
        for (const RecordSet::Run run : leaving.runs()) RL_TRY(append(groupOf(split, shard), run, dropped));
      }
    }
    return groups;
  }

  Result<> rearrange() {
    RL_ASSIGN(Groups groups, groupRecords());
    for (auto& [key, group] : groups) {
      if (!options_.splits.empty()) return addNewSplits(group.records);
      if (options_.shuffleSeed) shufflePortably(group.records, *options_.shuffleSeed);
      if (!group.shards.empty()) {
        options_.shards ? addShards(key.first, group.shards.front(), group.records) : refill(group);
      } else if (!group.records.empty()) {
        const std::size_t origin = dataset_.index.place(group.records.front()).shard;
        const std::size_t model = dataset_.shards[origin].model.value_or(origin);
        for (const auto& [otherKey, other] : groups) {
          if (otherKey.first == key.first && !other.shards.empty()) RL_TRY(checkMayJoin(other.shards.front(), model));
        }
        hasNewSplit_ = true;
        addShards(key.first, model, group.records);
      }
    }
    return {};
  }

  /// A trainer reads a split with one parser, and we read a file with one layout.
  Result<> checkMayJoin(std::size_t first, std::size_t second) const {
    const Layouts& layouts = run_.source->schema()->layouts;
    if (layouts.indexOf(first) == layouts.indexOf(second)) return {};
    return fail("{} and {} have different layouts, so their records cannot share a file; export them one at a time",
                displayPath(dataset_.shards[first].name), displayPath(dataset_.shards[second].name));
  }

  Result<> addNewSplits(const std::vector<RecordId>& records) {
    RL_ASSIGN(auto parts, splitRecords(run_, records));
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (options_.shuffleSeed) shufflePortably(parts[i], *options_.shuffleSeed);
      addShards(options_.splits[i].name, 0, parts[i]);
    }
    return {};
  }

  void refill(const Group& group) {
    const auto& [shards, sizes, all] = group;
    std::span<const RecordId> records = all;
    for (std::size_t i = 0; i < shards.size(); ++i) {
      plan_.files.emplace_back(likeSource(shards[i])).records =
          std::vector(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(sizes[i]));
      records = records.subspan(sizes[i]);
    }
  }

  void addShards(const std::string& split, std::size_t model, const std::vector<RecordId>& records) {
    const std::size_t count = options_.shards.value_or(1);
    PlannedShard like = likeSource(model);
    if (like.tfds) like.tfds = dataset_.shards.front().tfds;
    if (like.tfdsPlace && (!options_.splits.empty() || split != like.split)) like.tfdsPlace->split = split;
    for (std::size_t i = 0; i < count; ++i) {
      const auto bound = [&](std::size_t part) {
        return records.begin() + static_cast<std::ptrdiff_t>(records.size() * part / count);
      };
      PlannedShard& file = plan_.files.emplace_back(like);
      file.split = split;
      file.records = std::vector(bound(i), bound(i + 1));
      file.name = newName(like, split, i, count);
    }
  }

  std::string newName(const PlannedShard& like, const std::string& split, std::size_t index, std::size_t count) const {
    const std::string stem = split.empty() ? "data" : split;
    const std::string number = fmt::format("{:05}-of-{:05}", index, count);
    if (like.statedCount) return fmt::format("{}{:02}-{}.tfrec", stem, index, *like.statedCount);
    return fmt::format("{}{}.{}{}", stem, options_.shards ? '-' + number : "", plan_.fileFormat,
                       like.compression == Compression::Gzip ? ".gz" : "");
  }

  Result<> checkCompression() {
    bool lostIndex = false;
    bool compressed = false;
    for (PlannedShard& file : plan_.files) {
      if (file.compression == Compression::None) continue;
      if (options_.daliIndex)
        return fail({.remedy = Remedy::Uncompress}, "DALI reads only uncompressed files, so these can have no index");
      lostIndex = std::exchange(file.index, std::nullopt) || lostIndex;
      compressed = true;
    }
    if (lostIndex)
      run_.report.warnings.emplace_back("the index files are left out, because they cannot describe compressed files");
    if (compressed && !dataset_.tfds.empty()) run_.report.warnings.emplace_back("TFDS reads only uncompressed files");
    return {};
  }

  Export& run_;
  const Dataset& dataset_;
  const ExportOptions& options_;
  ContainerKind kind_;
  ShardPlan plan_;
  bool hasNewSplit_ = false;  // that edits have made
};

}  // namespace

Result<ShardPlan> planShards(Export& run, ContainerKind kind) {
  return ShardPlanner(run, kind).plan();
}

}  // namespace rl
