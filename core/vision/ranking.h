#pragma once

#include "core/vision/fit/fit.h"
#include "core/vision/sight.h"

namespace rl::vision {

/// How often each kind of mistake occurs, as a share of the labels.
struct MistakeRates {
  Eigen::RowVector3f ofLabels;  ///< for each of kLabelKinds
  float ofMissing = 0;
};

/// Fills in the suspects and the likeness of each thing, for the scenes that have been seen. Classes are learnt from
/// the records of `sample` as they are labelled now. `rates` are estimated if they are null, and are best kept from
/// then on: mending the plainest mistakes makes the others no less likely.
Result<> rankSuspects(Sight& sight, const Fit& fit, const RecordSet& sample, std::shared_ptr<const MistakeRates>& rates,
                      Job& job);

}  // namespace rl::vision
