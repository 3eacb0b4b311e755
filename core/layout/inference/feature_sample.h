#pragma once

#include <map>
#include <string>
#include <vector>

#include <QSize>

#include "core/base/text.h"
#include "core/example/example.h"

namespace rl {

/// What a sample of records shows about one key.
struct SampledFeature {
  /// The key in one record, or in one step of a feature list.
  struct Occurrence {
    std::size_t count = 0;
    std::uint64_t rawCount = 0;   ///< numbers, or the bytes of the first value
    std::vector<double> numbers;  ///< the first few hundred
    std::string text;             ///< the first value, if it is short text
    QSize imageSize;              ///< valid if the first value is an encoded image
    bool isImage = false;
  };
  struct Place {
    std::size_t record = 0;
    std::size_t step = 0;
    auto operator<=>(const Place&) const = default;
  };

  std::string key;
  std::vector<std::string> words;
  bool inLists = false;
  std::array<std::size_t, 4> kindCounts{};
  std::map<Place, Occurrence> occurrences;

  /// The commonest kind, leaving aside features that have none.
  FeatureKind kind() const;
  bool isNumeric() const { return kind() == FeatureKind::Float || kind() == FeatureKind::Int64; }
  bool hasWord(std::initializer_list<std::string_view> wanted) const { return mentions(words, wanted); }

  /// A context feature occurs at every step of its record.
  const Occurrence* at(Place place) const;

  /// Whether `test` holds for at least `share` of the occurrences that are not empty, and there are some.
  template <typename Test>
  bool mostly(Test test, double share = 0.5) const {
    double filled = 0;
    double passed = 0;
    for (const auto& [place, occurrence] : occurrences) {
      if (occurrence.rawCount == 0) continue;
      ++filled;
      passed += test(place, occurrence) ? 1 : 0;
    }
    return passed > 0 && passed >= filled * share;
  }
};

/// Whether it is large enough for pixels or voxels, and neither text nor an image file.
bool isBulky(const FeatureView& feature);

/// The features of some records of a dataset, kept for working out its layout.
class FeatureSample {
 public:
  void add(const Example& example);

  const SampledFeature* find(std::string_view key) const;
  const std::map<std::string, SampledFeature, std::less<>>& features() const { return features_; }
  std::size_t records() const { return records_; }
  /// What most of the records are.
  PayloadKind payloadKind() const;
  /// The first record that has a bulky feature, since shapes and types are told from whole values. May be empty.
  std::string_view bulkyPayload() const { return bulkyPayload_; }

 private:
  void add(std::string_view key, bool inLists, SampledFeature::Place place, const FeatureView& feature);

  std::map<std::string, SampledFeature, std::less<>> features_;
  std::array<std::size_t, 3> payloadCounts_{};
  std::size_t records_ = 0;
  std::string bulkyPayload_;
};

}  // namespace rl
