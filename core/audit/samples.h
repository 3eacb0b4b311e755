#pragma once

#include "core/audit/findings.h"

namespace rl {

/// The first few findings of each check that are not dismissed, in words; of `only` those records if given.
ByCheck<std::vector<WordedFinding>> sampleFindings(const Findings& findings, const RecordSet* only, std::size_t most);

/// The records with the most errors, and then the most warnings. One of each check comes first, if there is room.
std::vector<RecordId> worstRecords(const Findings& findings, const RecordSet* only, std::size_t most);

}  // namespace rl
