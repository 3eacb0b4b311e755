#include "core/dataset/label_map_search.h"

#include <algorithm>
#include <map>
#include <set>

#include "core/layout/label_map_reader.h"

namespace rl {
namespace {

class LabelMapSearch {
 public:
  LabelMapSearch(const Dataset& dataset, const Layout& layout, std::int64_t firstId, std::vector<Notice>& notices)
      : dataset_(dataset), layout_(layout), firstId_(firstId), notices_(notices) {}

  Result<LabelMaps> run() {
    std::optional<std::size_t> chosen;
    if (!dataset_.options.labelMap.empty()) {
      RL_ASSIGN(chosen, load(dataset_.options.labelMap));
    }
    for (const Shard& shard : dataset_.shards) {
      LabelMaps::Use use;
      if (shard.tfds && !chosen) use = {tfdsMap(shard, Role::ObjectId), tfdsMap(shard, Role::LabelId)};
      if (!use.objects && !use.image) use.objects = use.image = chosen ? chosen : nearest(shard);
      result_.useByShard.push_back(use);
    }
    return std::move(result_);
  }

 private:
  Result<std::size_t> load(const fs::path& path) {
    RL_ASSIGN(ParsedLabelMap parsed, readLabelMap(path, firstId_));
    for (std::string& warning : parsed.warnings)
      notices_.push_back({Notice::Kind::LabelMapInvalid, std::move(warning), path});
    result_.maps.push_back(std::move(parsed.map));
    return result_.maps.size() - 1;
  }

  std::optional<std::size_t> loadOnce(const fs::path& path) {
    const auto [known, fresh] = loaded_.try_emplace(resolvedPath(path));
    if (!fresh) return known->second;
    if (const auto index = load(path)) {
      known->second = *index;
    } else {
      notices_.push_back({Notice::Kind::LabelMapInvalid, index.error().message + "; the label map is not used", path});
    }
    return known->second;
  }

  std::optional<std::size_t> tfdsMap(const Shard& shard, Role role) {
    const TfdsMetadata& metadata = dataset_.tfds[*shard.tfds];
    const TfdsFeature* feature = metadata.find(layout_[role]);
    std::string file = layout_[role] + ".labels.txt";
    std::ranges::replace(file, '/', '-');
    const fs::path path = metadata.folder / (feature ? feature->labelsFile : file);
    return isFile(path) && path.parent_path() == metadata.folder ? loadOnce(path) : std::nullopt;
  }

  const std::vector<fs::path>& candidatesIn(const fs::path& folder) {
    const auto [known, fresh] = candidates_.try_emplace(folder);
    if (!fresh) return known->second;
    for (const auto& entry : listFolder(folder).value_or(std::vector<fs::directory_entry>())) {
      if (looksLikeLabelMap(entry.path()) && isFile(entry.path())) known->second.push_back(entry.path());
    }
    return known->second;
  }

  std::optional<std::size_t> nearest(const Shard& shard) {
    const bool hasClasses = !layout_[Role::ObjectId].empty() || !layout_[Role::ObjectText].empty() ||
                            !layout_[Role::LabelId].empty() || !layout_[Role::ClassMask].empty();
    const fs::path top = resolvedPath(shard.inputFolder);
    fs::path folder = shard.path.parent_path();
    for (int level = 0; isWithin(resolvedPath(folder), top) || (level == 1 && hasClasses); ++level) {
      if (!candidatesIn(folder).empty()) return loadOnce(choose(candidatesIn(folder), shard));
      const fs::path resolved = resolvedPath(folder);
      if (!resolved.has_filename()) break;
      folder = resolved.parent_path();
    }
    return std::nullopt;
  }

  /// Prefers a real label map to a list of names, and then the name most like the shard's.
  fs::path choose(const std::vector<fs::path>& candidates, const Shard& shard) {
    const std::string name = shard.path.filename();
    const auto merit = [&](const fs::path& path) {
      const std::string other = path.filename();
      const auto shared = std::ranges::mismatch(name, other).in1 - name.begin();
      return std::tuple(path.extension() == ".pbtxt", shared >= 3 ? shared : 0, -std::ssize(other));
    };
    const fs::path& best = *std::ranges::max_element(candidates, {}, merit);
    if (candidates.size() > 1 && explained_.insert(best).second) {
      std::vector<std::string> others;
      for (const fs::path& path : candidates) {
        if (path != best) others.push_back(displayPath(path.filename()));
      }
      notices_.push_back(
          {Notice::Kind::LabelMapAmbiguous,
           fmt::format("{} is used as the label map, but {} could be too; choose one with --label-map, or "
                       "in Open with Options",
                       displayPath(best), printable(join(others, " or "), 400)),
           best});
    }
    return best;
  }

  const Dataset& dataset_;
  const Layout& layout_;
  std::int64_t firstId_;
  std::vector<Notice>& notices_;
  LabelMaps result_;
  std::map<fs::path, std::optional<std::size_t>> loaded_;
  std::map<fs::path, std::vector<fs::path>> candidates_;
  std::set<fs::path> explained_;
};

}  // namespace

Result<LabelMaps> findLabelMaps(const Dataset& dataset, const Layout& layout, std::int64_t firstId,
                                std::vector<Notice>& notices) {
  return LabelMapSearch(dataset, layout, firstId, notices).run();
}

}  // namespace rl
