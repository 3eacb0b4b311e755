#pragma once

#include "core/dataset/surveys/feature_survey.h"
#include "core/spec/spec.h"

namespace rl {

/// A Python module that reads the dataset's files with TensorFlow: it parses them by `spec`, and decodes and reshapes
/// what the layout and a sample of the records describe. `spec` is null for records that are not Examples.
Result<std::string> pythonReader(const Spec* spec, const FeatureSurvey& survey, const RecordSource& source);

}  // namespace rl
