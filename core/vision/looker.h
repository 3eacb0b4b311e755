#pragma once

#include "core/vision/sight.h"

namespace rl::vision {

class Fit;
struct FeatureReader;
struct MistakeRates;

/// Shows a dataset's pictures to the vision model, and again after edits. It keeps what it has learnt, even from a run
/// that was stopped, and looks only at the images whose boxes or pixels have changed since. The features of images
/// are cached beside the dataset's scans, if those are. For one thread at a time.
class Looker {
 public:
  struct Options {
    Location model;              ///< empty for the usual one, which is downloaded if need be
    bool judges = true;          ///< or else it only describes things, which is all that comparing them needs
    std::size_t sampleSize = 0;  ///< in images; 0 for as many as its memory allows
  };

  enum class Reach { AllImages, SeenImages };

  explicit Looker(Options options) : options_(std::move(options)) {}

  /// Receives what is known before more images are looked at.
  using Growth = std::function<void(SightPtr)>;
  Result<SightPtr> run(const std::shared_ptr<const RecordSource>& source, Job& job, const Growth& onGrowth = {},
                       Reach reach = Reach::AllImages);

 private:
  /// One look at a record, and what it depended on.
  struct Look {
    std::shared_ptr<const SeenImage> seen;  // null if there was no picture
    std::uint64_t boxes = 0;
    std::uint64_t picture = 0;
    std::uint64_t revision = 0;
  };

  Result<> prepare(const Scenes& scenes, Job& job);
  bool hasOutgrownFit(const Scenes& scenes) const;
  Result<> learn(const Scenes& scenes, std::span<const std::size_t> order, Job& job);
  Result<std::vector<const Scene*>> findOutdated(const Scenes& scenes);
  Result<> lookAt(const Scenes& scenes, std::span<const Scene* const> wanted, Job& job);
  Result<SightPtr> snapshot(const Scenes& scenes, Job& job);

  Options options_;
  std::optional<LabelledImages> labelled_;
  std::shared_ptr<FeatureReader> features_;
  std::shared_ptr<const Fit> fit_;
  std::shared_ptr<const MistakeRates> rates_;
  RecordSet sample_;
  std::map<RecordId, std::uint64_t> learntBoxes_;  // as they were in the sample, misplaced splits included
  std::size_t learntThings_ = 0;                   // in the whole dataset at that time
  std::size_t learntClasses_ = 0;
  std::vector<Misplacement> misplacements_;
  std::vector<std::optional<Look>> looks_;  // for each record
};

}  // namespace rl::vision
