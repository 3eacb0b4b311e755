#pragma once

#include "core/vision/fit/inspection.h"

namespace rl::vision {

/// What boxes look like, with a row for each box and a column for each class.
struct ClassViews {
  Matrix chances;
  Matrix likenesses;  ///< cosines to the classes' means
};

/// Tells the class of a box by the class mean that its descriptor points to most nearly, which works with few examples.
/// It is quick to fit, so it is fitted anew after every edit.
class ClassJudge {
 public:
  static constexpr Index kSigns = 7;
  static constexpr Index kSignsWithoutClass = 2;

  /// All of `sample` must have been seen.
  ClassJudge(std::span<const Scene* const> sample, std::size_t classCount);

  ClassViews view(const Examined& boxes, std::size_t part) const;
  /// What speaks for and against the box in `row` having that class.
  Row signsOf(const ClassViews& views, Index row, const Box& box, std::uint32_t classIndex, std::size_t part) const;
  static Matrix signsWithoutClass(const ClassViews& views);

  /// Whether it has enough examples of the class, and recognises enough of them, to doubt a label of it.
  bool knows(std::uint32_t classIndex) const { return known_[classIndex]; }

 private:
  struct Labelled;
  struct Sums;
  /// Fitted without one part.
  struct Discriminants {
    Row mean;
    Matrix whitening;   // which plays down whatever varies within classes
    Matrix directions;  // of the classes' means after that
    Row counts;
    Matrix shapes;  // the mean of each class's logarithms of size and aspect, and then their deviations
  };

  static Discriminants discriminantsOf(const Sums& sums);
  Matrix likenessesOf(const Matrix& descriptors, std::size_t part) const;
  void calibrate(std::span<const Labelled> labelled);

  std::array<Discriminants, kParts> parts_;
  float sharpness_ = 1;
  std::vector<bool> known_;
};

}  // namespace rl::vision
