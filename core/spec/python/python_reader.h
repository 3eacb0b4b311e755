#pragma once

#include "core/dataset/surveys/feature_survey.h"
#include "core/spec/spec.h"
#include "core/tensor/volumes/patches.h"

namespace rl {

/// A Python module that reads the dataset's files with TensorFlow: it parses them by `spec`, and decodes and reshapes
/// what the layout and a sample of the records describe. `spec` is null for records that are not Examples. With
/// `patches` it also cuts up the volume and its labels.
Result<std::string> pythonReader(const Spec* spec, const FeatureSurvey& survey, const RecordSource& source,
                                 const std::optional<PatchOptions>& patches = std::nullopt);

}  // namespace rl
