#pragma once

#include "core/audit/findings.h"
#include "core/dataset/picked.h"
#include "core/predictions/compared.h"
#include "core/query/filter.h"

/// The terms of a filter that no record can answer by itself: those on findings, the spec, predictions and what
/// was picked.
namespace rl {

/// The checks whose findings the filter asks about.
CheckSet checksAskedBy(const Filter& filter);
inline bool asksForFindings(const Filter& filter) {
  return filter.uses(Field::Finding) || filter.uses(Field::Severity);
}

inline bool asksForPredictions(const Filter& filter) {
  return std::ranges::any_of(filter.terms(), isAboutPrediction, &FilterNode::field) || filter.uses(Field::BoxMissed);
}

inline bool asksForPicked(const Filter& filter) {
  return filter.uses(Field::Picked) || filter.uses(Field::BoxPicked);
}

/// What was picked, if anything, and the records among whose objects it is looked for.
struct PickedIn {
  const Picked* picked = nullptr;
  const RecordSource* source = nullptr;

  /// For each number that an object can have in its record, the records in which that object was picked.
  Result<std::vector<RecordSet>> byObjectNumber() const;
};

/// The records that meet each such term, for Filter::boundTo(). `findings` may be null unless the filter asks for them.
Result<std::vector<RecordSet>> answerOutsideTerms(const Filter& filter, const Findings* findings,
                                                  const RecordSet* failsSpec, const ShownPredictions& predictions = {},
                                                  PickedIn picked = {});

}  // namespace rl
