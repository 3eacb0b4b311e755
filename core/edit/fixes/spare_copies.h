#pragma once

#include "core/audit/findings.h"

namespace rl {

/// Of the `records` in which `check` found a repeated picture, those that must not be dropped, since no copy that stays
/// has the same labels.
Result<RecordSet> copiesWithOwnLabels(const Findings& findings, Check check, const RecordSet& records, Job& job);

}  // namespace rl
