#pragma once

#include "core/predictions/suspects/evidence.h"

namespace rl {

/// The chances of what may be true of a label. Along with those of its pairs, they add up to one.
struct LabelStates {
  double right = 0;
  double wrongClass = 0;
  double loose = 0;
  double spurious = 0;

  double total() const { return right + wrongClass + loose + spurious; }
  double mistaken() const { return wrongClass + loose + spurious; }
  LabelStates operator*(double factor) const {
    return {right * factor, wrongClass * factor, loose * factor, spurious * factor};
  }
};

/// What is believed of each part of the Evidence, in lists that match its own.
struct Beliefs {
  std::vector<LabelStates> pairs;   ///< that they are of one object, and the label is so
  std::vector<LabelStates> unseen;  ///< that no prediction is of this label's object, and it is so
  std::vector<double> missing;      ///< that this prediction is of an object without a label
  double mistakeRate = 0;           ///< for each kind, as a share of the labels
};

}  // namespace rl
