#pragma once

#include "core/vision/fit/object_finder.h"

namespace rl::vision {

struct BoxVerdict {
  /// Log odds that it overlaps an object a little, by half, and closely.
  std::array<float, 3> fits{};
  Box better;
};

/// Tells how well a box fits an object of any class, from what lies on both sides of its edges.
class BoxJudge {
 public:
  static constexpr int kSteps = 700;

  /// Boxes around each of the image's labels, some anywhere, and some that were proposed.
  static Lesson lessonOn(const Sampled& image, std::span<const Proposal> proposals, std::size_t casesForLabel);
  static Result<BoxJudge> train(std::span<const Lesson* const> lessons, Job& job);

  std::vector<BoxVerdict> judge(const PatchMap& map, std::span<const Box> boxes) const;

 private:
  Network network_;
};

/// With each edge moved by about `slack` of its side. It stays within the image.
Box jittered(const Box& box, float slack, Random& random);
/// Of the same size, anywhere in the image.
Box scattered(const Box& box, Random& random);

}  // namespace rl::vision
