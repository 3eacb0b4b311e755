#include "core/exchange/sidecars.h"

#include <algorithm>
#include <map>
#include <set>

#include <nlohmann/json.hpp>

#include "core/base/limits.h"
#include "core/dataset/shard_name.h"
#include "core/edit/edit_json.h"
#include "core/edit/recipe.h"

namespace rl {
namespace {

class SidecarMaker {
 public:
  SidecarMaker(const EditedDataset& source, const ExportOptions& options, ExportReport& report)
      : source_(source), dataset_(source.dataset()), options_(options), report_(report) {}

  Result<std::vector<Sidecar>> run() {
    RL_TRY(addLabelMaps());
    for (const TfdsMetadata& metadata : dataset_.tfds) RL_TRY(addTfdsFiles(metadata));
    RL_TRY(addRecipe());
    if (!report_.removedByFixes.empty()) RL_TRY(add(kRemovedObjectsFile, listRemovedObjects()));
    warnOfStaleLinks();
    return std::move(sidecars_);
  }

 private:
  /// New shards all lie at the top of the folder, and so must what describes them.
  bool flattened() const { return options_.shards || !options_.splits.empty(); }
  fs::path nameOf(const fs::path& path) const { return flattened() ? path.filename() : dataset_.sidecarName(path); }
  bool has(const fs::path& name) const { return std::ranges::count(sidecars_, name, &Sidecar::name) > 0; }

  Result<> add(fs::path name, std::string bytes) {
    const auto same = std::ranges::find(sidecars_, name, &Sidecar::name);
    if (same != sidecars_.end() && same->bytes == bytes) return {};
    if (same != sidecars_.end() || std::ranges::count(report_.files, name, &ExportedFile::name) > 0) {
      return fail("{}: two output files would have this name", displayPath(name));
    }
    sidecars_.push_back({std::move(name), std::move(bytes)});
    return {};
  }

  void warnOfStaleLinks() {
    bool renamesImages = false;
    std::set<std::string> undescribed;
    for (const StepPtr& step : source_.steps()) {
      const Layout& layout = step->before->layout;
      const auto writes = [&](const std::string& key) {
        renamesImages = renamesImages || (!key.empty() && key == layout[Role::ImagePath]);
        if (!key.empty() && !dataset_.hasKey(key)) undescribed.insert(printable(key));
      };
      std::visit(
          Overloaded{[&](const op::RegexReplace& op) { std::ranges::for_each(std::array{op.key, op.flag}, writes); },
                     [&](const op::SetFeature& op) { writes(op.key); },
                     [&](const op::RenameFeature& op) { undescribed.insert(printable(op.key)); },
                     [&](const op::DeleteFeature& op) { undescribed.insert(printable(op.key)); },
                     [&](const op::CastFeature& op) { undescribed.insert(printable(op.key)); }, [](const auto&) {}},
          step->edit.op);
    }
    if (dataset_.imagesAreFiles) {
      report_.warnings.push_back(
          fmt::format("the records only name their images, and those files are not copied{}",
                      renamesImages ? "; edits have changed the names, so the files must be renamed to match" : ""));
    }
    if (!dataset_.tfds.empty() && !undescribed.empty()) {
      report_.warnings.push_back(fmt::format("{} does not follow the edits to {}; mend it before loading with TFDS",
                                             kTfdsFeaturesFile,
                                             join(std::vector(undescribed.begin(), undescribed.end()), ", ")));
    }
  }

  Result<> addLabelMaps() {
    const LabelMaps& maps = source_.schema()->labelMaps;
    std::set<std::size_t> used;
    for (const auto role : {&LabelMaps::Use::objects, &LabelMaps::Use::image}) {
      const std::set<std::size_t> all = maps.usedAs(role);
      used.insert(all.begin(),
                  flattened() && !all.empty() ? std::next(all.begin()) : all.end());  // then they are alike
    }
    for (const std::size_t index : used) {
      const LabelMap& map = *maps.maps[index];
      if (!map.file().bytes) classCounts_[map.file().path.filename()] = map.classes().size();
      RL_TRY(add(nameOf(map.file().path), map.serialize()));
    }
    return {};
  }

  std::map<std::string, TfdsSplit> splitsIn(const fs::path& folder) {
    std::map<std::string, TfdsSplit> splits;
    std::map<std::string, std::int64_t> stated;
    for (const ExportedFile& file : report_.files) {
      const auto name = TfdsName::parse(file.name.filename());
      const auto number = ShardName::parse(file.name.filename());
      if (!name || !number || file.name.parent_path() != folder) continue;
      splits[name->split].shardLengths.push_back(file.records);
      splits[name->split].payloadBytes += file.bytes - file.records * kFramingBytes;
      stated[name->split] = number->count;
    }
    for (const auto& [split, count] : stated) {
      const std::vector<std::uint64_t>& lengths = splits[split].shardLengths;
      const auto filled = std::ssize(lengths) - std::ranges::count(lengths, 0);
      if (filled == 0) splits.erase(split);
      if (filled == 0 || filled == count) continue;
      report_.warnings.push_back(
          fmt::format("some shards of the split \"{}\" are missing or empty, which TFDS refuses; reshard to mend that",
                      printable(split)));
    }
    return splits;
  }

  Result<> addTfdsFiles(const TfdsMetadata& metadata) {
    RL_ASSIGN(const auto entries, listFolder(metadata.folder));
    for (const fs::directory_entry& entry : entries) {
      const std::string name = entry.path().filename();
      const bool describes = name == kTfdsInfoFile || name == kTfdsFeaturesFile || name == "metadata.json" ||
                             name == "LICENSE" || name.ends_with(".labels.txt") || name.ends_with(".image.json");
      if (!describes || (name.ends_with(".labels.txt") && has(nameOf(entry.path())))) continue;
      Result<std::string> bytes = readFile(entry.path(), limits::kSidecarBytes);
      RL_TRY(bytes);
      if (name == kTfdsFeaturesFile && !classCounts_.empty())
        bytes = withClassCounts(decodeText(*bytes).value_or(""), classCounts_);
      if (name == kTfdsInfoFile && !metadata.shardLengths.empty()) {
        bytes = withSplits(decodeText(*bytes).value_or(""), splitsIn(nameOf(entry.path()).parent_path()));
      }
      if (!bytes) return failIn(displayPath(entry.path()), bytes.error());
      RL_TRY(add(nameOf(entry.path()), std::move(*bytes)));
    }
    return {};
  }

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

  std::string listRemovedObjects() const {
    std::string text;
    for (const RemovedObject& each : report_.removedByFixes) text += describe(each, dataset_) + '\n';
    return text;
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
  ExportReport& report_;
  std::vector<Sidecar> sidecars_;
  std::map<std::string, std::size_t> classCounts_;  // of the label files that changed
};

}  // namespace

std::string describe(const RemovedObject& removed, const Dataset& dataset) {
  const Box& box = removed.box;
  return fmt::format("{}, record {}: box {} ({}) at {:.6g}, {:.6g}, {:.6g}, {:.6g}, for {}",
                     displayPath(dataset.shards[dataset.index.place(removed.record).shard].name), removed.record.value,
                     removed.object, printable(removed.label), box.xmin, box.ymin, box.xmax, box.ymax, removed.check);
}

Result<std::vector<Sidecar>> makeSidecars(const EditedDataset& source, const ExportOptions& options,
                                          ExportReport& report) {
  return SidecarMaker(source, options, report).run();
}

}  // namespace rl
