#pragma once

#include "core/audit/findings.h"
#include "core/dataset/notes.h"
#include "core/dataset/picked.h"
#include "core/predictions/compared.h"
#include "core/query/filter.h"

/// The terms of a filter that no record can answer by itself: those on findings, the spec, predictions, and what the
/// user has marked.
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

/// Whether Marked::source is needed.
inline bool asksForMarks(const Filter& filter) {
  return asksForPicked(filter) || filter.uses(Field::HandEdited) || filter.uses(Field::Tag) || filter.uses(Field::Note);
}

/// What the user has singled out, if anything, and the records among whose objects it is looked for.
struct Marked {
  const Picked* picked = nullptr;
  const RecordSource* source = nullptr;
  const Notes* notes = nullptr;
  const RecordSet* differing = nullptr;  ///< from the version that the dataset is being compared with

  /// For each number that an object can have in its record, the records in which that object meets the term, which is
  /// box.picked or one on tags or notes.
  Result<std::vector<RecordSet>> byObjectNumber(const FilterNode& term) const;
};

/// The records that meet each such term, for Filter::boundTo(). `findings` may be null unless the filter asks for them.
Result<std::vector<RecordSet>> answerOutsideTerms(const Filter& filter, const Findings* findings,
                                                  const RecordSet* failsSpec, const ShownPredictions& predictions = {},
                                                  Marked marked = {});

}  // namespace rl
