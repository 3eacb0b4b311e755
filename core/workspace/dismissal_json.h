#pragma once

#include "core/base/json.h"
#include "core/edit/recipe/record_refs.h"
#include "core/workspace/history.h"

/// Dismissals as workspace files and journals hold them.
namespace rl {

/// {"check": …, "records": […], "subjects": […]}
Json dismissalToJson(const Dismissal& dismissal, const RecordRefs& refs);

struct ReadDismissal {
  Dismissal dismissal;
  std::optional<Error> firstMiss;  ///< about records that this dataset does not hold
};
Result<ReadDismissal> dismissalFromJson(const Json& json, const RecordRefs& refs);

/// One for each check that has any.
std::vector<Dismissal> listDismissals(const Dismissals& dismissals);

}  // namespace rl
