#pragma once

#include "core/vision/fit/box_judge.h"

namespace rl::vision {

/// Boxes, and in the rows of each matrix what is known of them without any class. Signs are measures of about the size
/// of 1, which mean nothing until they are weighed.
struct Examined {
  std::vector<Box> boxes;
  std::vector<Box> betterBoxes;
  MatrixOf<Eigen::bfloat16> descriptors;
  Matrix signs;

  /// Just those that `chosen` lists.
  Examined only(const std::vector<Index>& chosen) const;
};

inline constexpr Index kLabelSigns = 12;
inline constexpr Index kFindSigns = 10;

/// All that is kept of an image once it has been looked at. It holds for as long as the picture and the boxes do.
struct SeenImage {
  std::size_t part = 0;
  Row whole;
  Examined labels;  ///< one for each of its things
  Examined finds;   ///< objects that no label covers
};

/// Describes the boxes, and leaves their signs at zero.
Examined examinePlainly(const PatchMap& map, std::vector<Box> boxes);

/// The objects that one fold's fit finds in one image, beside its labels. Its arguments must outlive it.
class Inspection {
 public:
  Inspection(const Scene& scene, const PatchMap& map, std::span<const Proposal> proposals, const BoxJudge& judge);

  /// Each box as if it stood in the place of the label that `inPlaceOf` gives for it, or beside all where that is none.
  Examined examineLabels(std::vector<Box> boxes, std::span<const std::size_t> inPlaceOf) const;
  Examined examineLabels() const;
  /// Each find as if its own label, if it has one, were missing.
  Examined examineFinds() const;
  std::vector<Index> findsWithLabel(bool with) const;

 private:
  struct Find {
    Box box;
    float strength = 0;
    std::array<float, 3> fits{};
    std::optional<std::size_t> label;
    double iou = 0;  // with that

    float chance() const { return chanceOf((fits[1] + strength) / 2); }
  };

  void matchLabels();

  const Scene& scene_;
  const PatchMap& map_;
  const BoxJudge& judge_;
  std::vector<Find> finds_;  // the likeliest first
  std::vector<bool> isFound_;
};

}  // namespace rl::vision
