#pragma once

#include "core/dataset/surveys/feature_survey.h"
#include "core/spec/spec.h"

namespace rl {

/// The strictest spec that reads every surveyed record, with the reason for each choice. Only a key that has several
/// types makes it fail on some. Fails if the records are not Examples or SequenceExamples, or have no features.
Result<Spec> inferSpec(const FeatureSurvey& survey, const RecordSource& source);

}  // namespace rl
