#include "core/dataset/surveys/feature_survey.h"

#include <map>
#include <mutex>
#include <numeric>

#include "core/dataset/pass.h"
#include "core/image/codec.h"

namespace rl {
namespace {

struct KeyTally {
  FeatureUse use;
  SizeRange lengths;  // values, or the steps of a feature list

  void addRecord(FeatureKind kind, std::size_t length) {
    ++use.recordsByKind[static_cast<std::size_t>(kind)];
    lengths.add(length);
  }

  void addValues(const FeatureView& feature, std::vector<std::string_view>& values, std::vector<double>& numbers) {
    use.counts.add(feature.size());
    feature.readNumbers(numbers);
    for (const double number : numbers) use.numbers.add(number);
    feature.readBytes(values);
    for (const std::string_view value : values) {
      use.valueBytes.add(value.size());
      if (!value.empty()) ++use.filledValues;
      if (const auto format = sniffImageFormat(value); format && *format <= ImageFormat::Bmp) ++use.imageValues;
    }
  }

  void add(const KeyTally& other) {
    std::ranges::transform(use.recordsByKind, other.use.recordsByKind, use.recordsByKind.begin(), std::plus());
    lengths.add(other.lengths);
    use.counts.add(other.use.counts);
    use.numbers.add(other.use.numbers);
    use.valueBytes.add(other.use.valueBytes);
    use.filledValues += other.use.filledValues;
    use.imageValues += other.use.imageValues;
  }

  FeatureUse finish(const std::string& key, bool inLists) const {
    FeatureUse whole = use;
    const auto& byKind = use.recordsByKind;
    const auto commonest = std::max_element(byKind.begin() + 1, byKind.end());
    whole.feature = {key, static_cast<FeatureKind>(*commonest == 0 ? 0 : commonest - byKind.begin()), inLists};
    whole.records = std::accumulate(byKind.begin(), byKind.end(), std::uint64_t{0});
    whole.fewestValues = lengths.least;
    whole.mostValues = lengths.most;
    return whole;
  }
};

struct KeyTallies {
  std::uint64_t records = 0;
  std::array<std::map<std::string, KeyTally, std::less<>>, 2> byKey;  // plain features, and then feature lists
  std::vector<std::string_view> values;
  std::vector<double> numbers;

  KeyTally& of(bool inLists, std::string_view key) {
    auto& map = byKey[inLists ? 1 : 0];
    const auto found = map.find(key);
    return found != map.end() ? found->second : map[std::string(key)];
  }

  void add(const Example& example) {
    ++records;
    for (const auto& [key, feature] : example.features()) {
      KeyTally& tally = of(false, key);
      tally.addRecord(feature.kind(), feature.size());
      if (feature.kind() != FeatureKind::None) tally.addValues(feature, values, numbers);
    }
    for (const auto& [key, steps] : example.lists()) {
      KeyTally& tally = of(true, key);
      const auto typed =
          std::ranges::find_if(steps, [](const FeatureView& step) { return step.kind() != FeatureKind::None; });
      tally.addRecord(typed == steps.end() ? FeatureKind::None : typed->kind(), steps.size());
      for (const FeatureView& step : steps) tally.addValues(step, values, numbers);
    }
  }
};

}  // namespace

const FeatureUse* FeatureSurvey::find(std::string_view key, bool inLists) const {
  const auto placeOf = [](const FeatureUse& use) {
    return std::pair<std::string_view, bool>(use.feature.key, use.feature.inLists);
  };
  const auto found = std::ranges::equal_range(features, std::pair(key, inLists), {}, placeOf);
  return found.empty() ? nullptr : &found.front();
}

Result<FeatureSurvey> surveyRecords(const RecordSource& source, const RecordSet* only, Job& job) {
  std::mutex mutex;
  std::map<std::pair<std::string, bool>, KeyTally> all;
  FeatureSurvey survey;
  RL_TRY(forEachChunk(source, {.stage = "Reading features", .only = only}, job, [&](ChunkRecords& records) -> Result<> {
    KeyTallies tallies;
    while (const Record* record = records.next()) {
      if (record->example.kind() != PayloadKind::Other) tallies.add(record->example);
    }
    const std::scoped_lock lock(mutex);
    survey.records += tallies.records;
    for (const bool inLists : {false, true}) {
      for (const auto& [key, tally] : tallies.byKey[inLists ? 1 : 0]) all[{key, inLists}].add(tally);
    }
    return {};
  }));
  for (const auto& [place, tally] : all) survey.features.push_back(tally.finish(place.first, place.second));
  return survey;
}

}  // namespace rl
