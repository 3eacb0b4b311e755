#pragma once

#include "app/cli/console.h"
#include "core/audit/findings.h"

/// Both leave out what is dismissed, and keep to `only` those records if given.
namespace rl::cli {

/// The first findings of each check, with totals.
void printFindings(Console& console, const Findings& findings, const Tallies& tallies, const RecordSet* only);

/// One JSON document with every finding, written as it is worded.
Result<> streamFindings(Console& console, const Findings& findings, const Tallies& tallies, const RecordSet* only);

}  // namespace rl::cli
