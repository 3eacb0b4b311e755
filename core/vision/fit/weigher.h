#pragma once

#include "core/predictions/suspects/suspects.h"
#include "core/vision/fit/class_judge.h"

namespace rl::vision {

/// The kinds of mistake that a label can be, in the order of the columns that weigh them.
inline constexpr std::array kLabelKinds{Suspect::Kind::WrongClass, Suspect::Kind::LooseBox, Suspect::Kind::SpuriousBox};

/// How many mistakes of each kind to plant for each label of a sample that has this many.
inline std::size_t plantingRounds(std::size_t labels) {
  return std::clamp<std::size_t>(8000 / std::max<std::size_t>(labels, 1), 1, 8);
}

/// Mistakes that were made on purpose in one sampled image, and what is seen of them.
struct Planted {
  /// In a dataset without boxes there are only wrong classes, which need no boxes of their own.
  Planted() = default;
  Planted(const Scene& scene, const Inspection& inspection, std::size_t rounds, std::span<const Thing> anyThings);

  Examined boxes;
  std::vector<std::pair<Suspect::Kind, std::uint32_t>> kindsAndClasses;
  Examined labelledFinds;  ///< each as if its label were missing
};

/// Turns signs into evidence. It learns what they are worth on this dataset by telling its labels from planted
/// mistakes, and that also shows which kinds of mistake it cannot tell at all.
class Weigher {
 public:
  static constexpr int kSteps = 600;

  /// `planted` has an entry for each scene of the sample.
  static Result<Weigher> train(std::span<const Scene* const> sample, std::span<const Planted> planted,
                               const ClassJudge& classes, Job& job);

  /// For each thing and each of kLabelKinds, how many times likelier such signs are for a mistake than for a right
  /// label.
  Matrix weighLabels(const Scene& scene, const ClassViews& views, const ClassJudge& classes) const;
  /// For each of its finds, the odds that this is an object rather than a false alarm.
  Matrix weighFinds(const Scene& scene, const ClassViews& views) const;

  /// The share of the planted mistakes of that kind that stood out.
  float recallOf(Suspect::Kind kind) const { return recalls_[static_cast<std::size_t>(kind)]; }

 private:
  std::array<Network, kFolds> ofLabels_;
  std::array<std::optional<Network>, kFolds> ofFinds_;
  std::array<float, 4> recalls_{};
};

}  // namespace rl::vision
