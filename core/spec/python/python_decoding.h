#pragma once

#include <deque>

#include "core/dataset/surveys/feature_survey.h"
#include "core/spec/spec.h"

namespace rl {

/// Copies of a few sound records from all over a dataset.
class SampledRecords {
 public:
  explicit SampledRecords(const RecordSource& source);

  const std::deque<Example>& examples() const { return examples_; }

 private:
  std::deque<std::string> payloads_;
  std::deque<Example> examples_;
};

/// Lines of Python that decode and reshape the tensors in `example`, and add its boxes. A variable feature is taken to
/// be a vector by then, and a variable feature list a ragged tensor.
std::vector<std::string> pythonDecoding(const Spec& spec, const FeatureSurvey& survey, const Layouts& layouts,
                                        const SampledRecords& sample);

}  // namespace rl
