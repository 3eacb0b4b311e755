#pragma once

#include <string>
#include <vector>

#include "core/layout/inference/feature_sample.h"
#include "core/layout/inference/known_layouts.h"
#include "core/layout/layout.h"
#include "core/layout/tfds/tfds.h"

namespace rl {

struct InferredLayout {
  Layout layout;
  /// What could not be known for sure, worded for the user.
  std::vector<std::string> guesses;
};

/// Works out a layout from content and key names, never from file names. It starts from TFDS's own description if there
/// is one, else from the first known layout whose keys are there, and finds the roles that are still open.
InferredLayout inferLayout(const FeatureSample& sample, const TfdsMetadata* tfds);

/// A known layout that the user named: its keys stand, and only what its writers disagree on is inferred.
InferredLayout adaptLayout(const FeatureSample& sample, const KnownLayout& known);

/// A layout from a file stands as it is, but for its per-object lists if it names none. Keys that no sampled record has
/// are pointed out.
InferredLayout completeLayout(const FeatureSample& sample, Layout layout);

}  // namespace rl
