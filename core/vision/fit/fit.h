#pragma once

#include "core/vision/fit/weigher.h"

namespace rl::vision {

/// What has been learnt from the sample, apart from its classes. Immutable.
class Fit {
 public:
  struct Outcome {
    std::shared_ptr<const Fit> fit;
    std::vector<std::shared_ptr<const SeenImage>> seen;  ///< for each image of the sample
  };

  /// Learns nothing but how to describe things unless `judges`, or if the sample has too few labels.
  static Result<Outcome> learn(const Scenes& scenes, std::span<Sampled> sample, Projection projection, bool judges,
                               Job& job);

  Fit(Projection projection, std::span<Sampled> sample) : projection_(std::move(projection)), parts_(sample) {}

  /// `part` is that of an earlier look at the same image.
  SeenImage see(const Scene& scene, const Features& features, std::optional<std::size_t> part) const;
  /// Null if it cannot judge.
  const Weigher* weigher() const { return weigher_ ? &*weigher_ : nullptr; }

 private:
  Result<> learnBoxes(std::span<const Sampled> sample, std::vector<std::vector<Proposal>>& proposals, Job& job);

  Projection projection_;
  Parts parts_;
  bool knowsBoxes_ = false;
  std::array<ObjectFinder, kFolds> finders_;
  std::array<BoxJudge, kFolds> boxJudges_;
  std::optional<Weigher> weigher_;
};

}  // namespace rl::vision
