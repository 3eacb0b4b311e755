#pragma once

#include "core/vision/fit/network.h"
#include "core/vision/fit/sample.h"

namespace rl::vision {

struct Proposal {
  Box box;
  float strength = 0;  ///< log odds that the middle of an object is there
};

/// A small detector that knows no classes. For each patch it tells whether an object has its middle there, and how far
/// away that object's edges are.
class ObjectFinder {
 public:
  static constexpr int kSteps = 700;

  /// The images must have some boxes.
  static Result<ObjectFinder> train(std::span<const Sampled* const> images, Job& job);

  /// The strongest first.
  std::vector<Proposal> propose(const PatchMap& map, std::size_t most) const;

 private:
  Network network_;
};

}  // namespace rl::vision
