#pragma once

#include "core/audit/findings.h"
#include "core/predictions/compared.h"
#include "core/query/filter.h"

/// The terms of a filter that no record can answer by itself: those on findings, the spec and predictions.
namespace rl {

/// The checks whose findings the filter asks about.
CheckSet checksAskedBy(const Filter& filter);
inline bool asksForFindings(const Filter& filter) {
  return filter.uses(Field::Finding) || filter.uses(Field::Severity);
}

inline bool asksForPredictions(const Filter& filter) {
  return std::ranges::any_of(filter.terms(), isAboutPrediction, &FilterNode::field) || filter.uses(Field::BoxMissed);
}

/// The records that meet each such term, for Filter::boundTo(). `findings` may be null unless the filter asks for them.
Result<std::vector<RecordSet>> answerOutsideTerms(const Filter& filter, const Findings* findings,
                                                  const RecordSet* failsSpec, const ShownPredictions& predictions = {});

}  // namespace rl
