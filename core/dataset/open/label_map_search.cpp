#include <algorithm>
#include <map>
#include <set>

#include "core/dataset/open/read_schema.h"
#include "core/layout/label_map/label_map_reader.h"

namespace rl {
namespace {

using ClassesOfShards = std::span<const std::shared_ptr<const SampledClasses>>;

/// A few strays are what the audit is for. Ids alone say little, so they must all be there, and use most of the map.
bool fits(const LabelMap& map, const SampledClasses& classes) {
  const auto named = std::ranges::count_if(classes.names, [&](const std::string& name) { return map.findName(name); });
  if (!classes.names.empty()) return named * 4 >= std::ssize(classes.names) * 3;
  return classes.ids.size() * 2 > map.classes().size() &&
         std::ranges::all_of(classes.ids, [&](std::int64_t id) { return map.findId(id); });
}

class LabelMapSearch {
 public:
  LabelMapSearch(const Dataset& dataset, const Layouts& layouts, ClassesOfShards classes, std::vector<Notice>& notices)
      : dataset_(dataset),
        layouts_(layouts),
        allClasses_(classes),
        classes_(classes.front().get()),
        notices_(notices) {}

  Result<LabelMaps> run() {
    std::optional<std::size_t> chosen;
    if (!dataset_.options.labelMap.empty()) {
      RL_ASSIGN(chosen, load(dataset_.options.labelMap));
    }
    for (const Shard& shard : dataset_.shards) {
      const Layout& layout = layouts_.forShard(result_.useByShard.size());
      classes_ = allClasses_[result_.useByShard.size()].get();
      LabelMaps::Use use;
      if (shard.tfds && !chosen) use = {tfdsMap(shard, layout[Role::ObjectId]), tfdsMap(shard, layout[Role::LabelId])};
      if (!use.objects && !use.image) use.objects = use.image = chosen ? chosen : nearest(shard, layout);
      result_.useByShard.push_back(use);
    }
    return std::move(result_);
  }

 private:
  Result<std::size_t> load(const Location& path) {
    RL_ASSIGN(ParsedLabelMap parsed, readLabelMap(path, classes_->firstId));
    for (std::string& warning : parsed.warnings)
      notices_.push_back({Notice::Kind::LabelMapInvalid, std::move(warning), path});
    result_.maps.push_back(std::move(parsed.map));
    return result_.maps.size() - 1;
  }

  std::optional<std::size_t> loadOnce(const Location& path) {
    const auto [known, fresh] = loaded_.try_emplace(resolvedPath(path));
    if (!fresh) return known->second;
    if (const auto index = load(path)) {
      known->second = *index;
    } else {
      notices_.push_back(
          {Notice::Kind::LabelMapInvalid, index.error().message() + "; the label map is not used", path});
    }
    return known->second;
  }

  std::optional<std::size_t> tfdsMap(const Shard& shard, const std::string& key) {
    const TfdsMetadata& metadata = dataset_.tfds[*shard.tfds];
    const TfdsFeature* feature = metadata.find(key);
    std::string file = key + ".labels.txt";
    std::ranges::replace(file, '/', '-');
    const Location path = metadata.folder / (feature ? feature->labelsFile : file);
    return isFile(path) && path.parent() == metadata.folder ? loadOnce(path) : std::nullopt;
  }

  const std::vector<Location>& candidatesIn(const Location& folder) {
    const auto [known, fresh] = candidates_.try_emplace(folder);
    if (!fresh) return known->second;
    for (const auto& entry : entriesOf(folder)) {
      if (looksLikeLabelMap(entry.location) && isFile(entry.location)) known->second.push_back(entry.location);
    }
    return known->second;
  }

  std::optional<std::size_t> nearest(const Shard& shard, const Layout& layout) {
    const bool hasClasses = !layout[Role::ObjectId].empty() || !layout[Role::ObjectText].empty() ||
                            !layout[Role::LabelId].empty() || !layout[Role::ClassMask].empty();
    const Location top = resolvedPath(shard.inputFolder);
    Location folder = shard.path.parent();
    for (int level = 0; isWithin(resolvedPath(folder), top) || (level == 1 && hasClasses); ++level) {
      if (!candidatesIn(folder).empty()) return loadOnce(choose(candidatesIn(folder), shard));
      const Location resolved = resolvedPath(folder);
      if (!resolved.hasFilename()) break;
      folder = resolved.parent();
    }
    return hasClasses ? nearby(shard) : std::nullopt;
  }

  /// Null if it cannot be read.
  const LabelMap* peekAt(const Location& path) {
    const auto [known, fresh] = peeked_.try_emplace(path);
    if (fresh) known->second = readLabelMap(path, classes_->firstId).value_or(ParsedLabelMap()).map;
    return known->second.get();
  }

  std::optional<std::size_t> nearby(const Shard& shard) {
    std::vector<Location> candidates;
    for (const Location& folder : foldersNear(shard.path.parent()))
      std::ranges::copy(candidatesIn(folder), std::back_inserter(candidates));
    const auto misfits = [&](const Location& path) { return !peekAt(path) || !fits(*peekAt(path), *classes_); };
    std::erase_if(candidates, misfits);
    const auto named = shard.reader ? dataset_.config->locate(shard.reader->labelMap, dataset_.root) : std::nullopt;
    if (named && !misfits(*named)) candidates = {*named};
    if (candidates.empty()) return std::nullopt;
    const Location path = choose(candidates, shard);
    if (!loaded_.contains(resolvedPath(path))) {
      notices_.push_back({.kind = Notice::Kind::LabelMapNearby,
                          .message = fmt::format("{} is used as the label map, since there is none beside the records "
                                                 "and it has their classes",
                                                 displayPath(path)),
                          .file = path});
    }
    return loadOnce(path);
  }

  /// Prefers a real label map to a list of names, and then the name most like the shard's.
  Location choose(const std::vector<Location>& candidates, const Shard& shard) {
    const std::string name = shard.path.filename();
    const auto merit = [&](const Location& path) {
      const std::string other = path.filename();
      const auto shared = std::ranges::mismatch(name, other).in1 - name.begin();
      return std::tuple(path.extension() == ".pbtxt", shared >= 3 ? shared : 0, -std::ssize(other));
    };
    const Location& best = *std::ranges::max_element(candidates, {}, merit);
    if (candidates.size() == 1 || !explained_.insert(best).second) return best;
    std::vector<std::string> others;
    for (const Location& path : candidates) {
      if (path != best && !(peekAt(path) && peekAt(best) && agree(*peekAt(path), *peekAt(best))))
        others.push_back(displayPath(path.filename()));
    }
    if (!others.empty()) {
      notices_.push_back({.kind = Notice::Kind::LabelMapAmbiguous,
                          .message = fmt::format("{} is used as the label map, but {} could be too", displayPath(best),
                                                 printable(join(others, " or "), 400)),
                          .file = best,
                          .remedy = Remedy::ChooseLabelMap});
    }
    return best;
  }

  const Dataset& dataset_;
  const Layouts& layouts_;
  ClassesOfShards allClasses_;
  const SampledClasses* classes_;  // of the file at hand
  std::vector<Notice>& notices_;
  LabelMaps result_;
  std::map<Location, std::optional<std::size_t>> loaded_;
  std::map<Location, std::vector<Location>> candidates_;
  std::map<Location, LabelMapPtr> peeked_;
  std::set<Location> explained_;
};

}  // namespace

Result<LabelMaps> findLabelMaps(const Dataset& dataset, const Layouts& layouts, ClassesOfShards classes,
                                std::vector<Notice>& notices) {
  return LabelMapSearch(dataset, layouts, classes, notices).run();
}

}  // namespace rl
