#pragma once

#include "core/audit/findings.h"
#include "core/query/filter.h"

/// The terms of a filter that no record can answer by itself: finding, severity and fails-spec.
namespace rl {

/// The checks whose findings the filter asks about.
CheckSet checksAskedBy(const Filter& filter);
inline bool asksForFindings(const Filter& filter) {
  return filter.uses(Field::Finding) || filter.uses(Field::Severity);
}

/// The records that meet each such term, for Filter::boundTo(). `findings` may be null unless the filter asks for them.
Result<std::vector<RecordSet>> answerOutsideTerms(const Filter& filter, const Findings* findings,
                                                  const RecordSet* failsSpec);

}  // namespace rl
