#include "core/dataset/feature_survey.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

namespace rl {
namespace {

struct KeyTally {
  std::array<std::uint64_t, 4> byKind{};
  std::size_t fewest = std::numeric_limits<std::size_t>::max();
  std::size_t most = 0;

  void add(FeatureKind kind, std::size_t values) {
    ++byKind[static_cast<std::size_t>(kind)];
    fewest = std::min(fewest, values);
    most = std::max(most, values);
  }

  void add(const KeyTally& other) {
    std::ranges::transform(byKind, other.byKind, byKind.begin(), std::plus());
    fewest = std::min(fewest, other.fewest);
    most = std::max(most, other.most);
  }
};

/// Plain features, and then feature lists.
using KeyTallies = std::array<std::map<std::string, KeyTally, std::less<>>, 2>;

void tallyKeys(const Example& example, KeyTallies& tallies) {
  const auto tallyOf = [&](bool inLists, std::string_view key) -> KeyTally& {
    auto& map = tallies[inLists ? 1 : 0];
    const auto found = map.find(key);
    return found != map.end() ? found->second : map[std::string(key)];
  };
  for (const auto& [key, feature] : example.features()) tallyOf(false, key).add(feature.kind(), feature.size());
  for (const auto& [key, steps] : example.lists()) {
    const auto typed =
        std::ranges::find_if(steps, [](const FeatureView& step) { return step.kind() != FeatureKind::None; });
    tallyOf(true, key).add(typed == steps.end() ? FeatureKind::None : typed->kind(), steps.size());
  }
}

}  // namespace

Result<std::vector<FeatureUse>> surveyFeatures(const RecordSource& source, Job& job) {
  std::mutex mutex;
  std::map<std::pair<std::string, bool>, KeyTally> all;
  RL_TRY(forEachChunk(source, job, "Reading features", {}, [&](RecordReader& reader, std::size_t chunk) -> Result<> {
    KeyTallies tallies;
    const RecordSet::Run records = source.dataset().index.recordsOfChunk(chunk);
    for (RecordId id = records.first; id < records.end; ++id) {
      const Record& record = reader.read(id, Payloads::Trust);
      if (!record.dropped && record.example.kind() != PayloadKind::Other) tallyKeys(record.example, tallies);
    }
    const std::scoped_lock lock(mutex);
    for (const bool inLists : {false, true}) {
      for (const auto& [key, tally] : tallies[inLists ? 1 : 0]) all[{key, inLists}].add(tally);
    }
    return {};
  }));
  std::vector<FeatureUse> uses;
  for (const auto& [place, tally] : all) {
    const auto commonest = std::max_element(tally.byKind.begin() + 1, tally.byKind.end());
    const auto kind = static_cast<FeatureKind>(*commonest == 0 ? 0 : commonest - tally.byKind.begin());
    uses.push_back({{place.first, kind, place.second},
                    std::accumulate(tally.byKind.begin(), tally.byKind.end(), std::uint64_t{0}),
                    tally.fewest,
                    tally.most});
  }
  return uses;
}

}  // namespace rl
