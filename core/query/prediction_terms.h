#pragma once

#include "core/predictions/compared.h"
#include "core/query/filter.h"

namespace rl {

/// The records that meet `term`, one of the filter's prediction.* terms. Terms that `and` joins to it must hold for the
/// same prediction. Those below the lowest score shown count only if one of these terms names a score.
RecordSet answerPredictionTerm(const Filter& filter, const FilterNode& term, const ShownPredictions& shown);

/// For each number that an object can have in its record, the records in which that object was missed.
std::vector<RecordSet> missedByObjectNumber(const ShownPredictions& shown);

}  // namespace rl
