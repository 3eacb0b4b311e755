#include "core/layout/inference/feature_sample.h"

#include <algorithm>

#include "core/image/codec.h"
#include "core/image/raw_pixels.h"

namespace rl {
namespace {

constexpr std::size_t kMostSampledKeys = 2000;
constexpr std::size_t kMostSampledSteps = 32;
constexpr std::size_t kMostSampledNumbers = 400;
constexpr std::size_t kLongestSampledText = 1000;
constexpr std::size_t kLongestListRead = 20000;

}  // namespace

bool isBulky(const FeatureView& feature) {
  constexpr std::uint64_t kLeastCount = 32;
  if (rawCount(feature) < kLeastCount) return false;
  const std::string_view first = feature.firstBytes().value_or("");
  return feature.isNumeric() || (feature.size() == 1 && !sniffImageFormat(first) && !isPlainText(first));
}

FeatureKind SampledFeature::kind() const {
  const auto commonest = std::max_element(kindCounts.begin() + 1, kindCounts.end());
  return *commonest == 0 ? FeatureKind::None : static_cast<FeatureKind>(commonest - kindCounts.begin());
}

const SampledFeature::Occurrence* SampledFeature::at(Place place) const {
  const auto found = occurrences.find({place.record, inLists ? place.step : 0});
  return found == occurrences.end() ? nullptr : &found->second;
}

void FeatureSample::add(const Example& example) {
  ++payloadCounts_[static_cast<std::size_t>(example.kind())];
  if (example.kind() != PayloadKind::Other) {
    for (const auto& [key, feature] : example.features()) {
      add(key, false, {records_, 0}, feature);
      if (bulkyPayload_.empty() && isBulky(feature)) bulkyPayload_ = example.payload();
    }
    for (const auto& [key, steps] : example.lists()) {
      for (std::size_t step = 0; step < std::min(steps.size(), kMostSampledSteps); ++step) {
        add(key, true, {records_, step}, steps[step]);
      }
    }
  }
  ++records_;
}

void FeatureSample::add(std::string_view key, bool inLists, SampledFeature::Place place, const FeatureView& feature) {
  auto found = features_.find(key);
  if (found == features_.end()) {
    if (features_.size() >= kMostSampledKeys) return;
    found = features_.emplace(key, SampledFeature{std::string(key), wordsOf(key), inLists}).first;
  }
  SampledFeature& sampled = found->second;
  if (sampled.inLists != inLists) return;
  ++sampled.kindCounts[static_cast<std::size_t>(feature.kind())];

  SampledFeature::Occurrence occurrence{feature.size(), rawCount(feature)};
  if (feature.size() <= kLongestListRead) {
    std::vector<double> numbers;
    feature.readNumbers(numbers);
    occurrence.numbers.assign(numbers.begin(),
                              numbers.begin() + std::min<std::ptrdiff_t>(std::ssize(numbers), kMostSampledNumbers));
  }
  const std::string_view first = feature.firstBytes().value_or("");
  if (first.size() <= kLongestSampledText && isPlainText(first)) occurrence.text = first;
  occurrence.isImage = sniffImageFormat(first).has_value();
  if (occurrence.isImage) occurrence.imageSize = probeImage(first).value_or(QSize());
  sampled.occurrences.emplace(place, std::move(occurrence));
}

const SampledFeature* FeatureSample::find(std::string_view key) const {
  const auto found = features_.find(key);
  return key.empty() || found == features_.end() ? nullptr : &found->second;
}

PayloadKind FeatureSample::payloadKind() const {
  const auto [examples, sequences, others] = payloadCounts_;
  if (others > examples + sequences) return PayloadKind::Other;
  return sequences > 0 ? PayloadKind::SequenceExample : PayloadKind::Example;
}

}  // namespace rl
