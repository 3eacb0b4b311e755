#pragma once

#include "core/predictions/compared.h"

namespace rl {

/// The labels and predictions that can be weighed against each other, as flat lists in the order of their images. Boxes
/// are fractions. Crowds, and boxes that the audit would report, are left out.
struct Evidence {
  struct Label {
    std::uint32_t image = 0;  ///< among Compared::images
    std::uint32_t object = 0;
    std::uint32_t classIndex = 0;
    ExactBox box;
  };

  struct Prediction {
    std::uint32_t image = 0;
    std::uint32_t classIndex = 0;
    ExactBox box;
    double score = 0;
    bool inCrowd = false;  ///< of its class, where some objects get a box of their own and most do not
    // The most that it overlaps any stronger prediction:
    double ofOwnClass = 0;
    double ofOtherClass = 0;
  };

  /// A label and a prediction that may be of one object.
  struct Pair {
    std::uint32_t label = 0;
    std::uint32_t prediction = 0;
    double iou = 0;
  };

  /// Where one image's share of each list ends.
  struct Ends {
    std::size_t labels = 0;
    std::size_t predictions = 0;
    std::size_t pairs = 0;
  };

  std::vector<Label> labels;
  std::vector<Prediction> predictions;
  std::vector<Pair> pairs;                 ///< by prediction, the strongest of each image first
  std::vector<Ends> ends = {{}};           ///< starts with zeros
  std::vector<std::size_t> labelsOfClass;  ///< one for each of Compared::classes

  explicit Evidence(const Compared& compared);

  bool isOfOneClass(const Pair& pair) const {
    return labels[pair.label].classIndex == predictions[pair.prediction].classIndex;
  }
  /// The part of all labels that are of this class, apart from `without` of them. Never zero.
  double shareOfClass(std::uint32_t classIndex, double without = 0) const;

 private:
  void addPredictions(const ComparedImage& image, std::uint32_t index);

  double classesInUse_ = 1;
};

/// The logarithm of the side of a square of the same area.
inline double logSizeOf(const ExactBox& box) {
  return std::log(box.area()) / 2;
}

}  // namespace rl
