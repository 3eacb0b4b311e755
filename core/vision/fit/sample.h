#pragma once

#include "core/vision/features/patch_map.h"
#include "core/vision/features/scenes.h"

/// Everything is fitted to a sample of the images, several times, each time without one part of it. An image is judged
/// by the fit that left out its own part, which also holds its near copies.
namespace rl::vision {

inline constexpr std::size_t kFolds = 4;
/// Each fold is cut further for the fit of classes, which is quick and gains most from every example.
inline constexpr std::size_t kParts = 3 * kFolds;

struct Sampled {
  const Scene* scene = nullptr;
  PatchMap map;
  Row whole;
  std::size_t part = 0;

  std::size_t fold() const { return part % kFolds; }
};

/// The scenes' indices, in an order in which any beginning has its share of each split and of each class, however rare.
std::vector<std::size_t> orderForSampling(const Scenes& scenes);
std::size_t sampleSizeFor(const Framing& framing);

/// The patches that the sample's projection is fitted to. Half of them lie in boxes.
Matrix drawPatches(std::span<const Scene* const> scenes, std::span<const Features> features);

/// Which part of the sample an image belongs to.
class Parts {
 public:
  /// Deals the sample out, and sets the part of each of its images.
  explicit Parts(std::span<Sampled> sample);

  /// That of the sampled image which is most like it.
  std::size_t of(const Row& whole) const;

 private:
  Row mean_;
  Matrix looks_;
  std::vector<std::size_t> parts_;
};

}  // namespace rl::vision
