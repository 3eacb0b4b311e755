#pragma once

#include "app/cli/console.h"
#include "core/audit/findings.h"
#include "core/dataset/notes.h"

/// These leave out what is dismissed, and keep to `only` those records if given.
namespace rl::cli {

/// The causes, then the first findings of each check that they do not explain, and totals.
void printFindings(Console& console, const Findings& findings, const Tallies& tallies, const RecordSet* only);

/// The counts and the causes that head the JSON of an audit.
Json talliesToJson(const Findings& findings, const Tallies& tallies, const RecordSet* only);

/// One JSON document: the fields of `head`, and as "findings" the `leading` ones and then any of the audit, each
/// written as it is worded.
Result<> streamFindings(Console& console, const Json& head, std::span<const Json> leading, const Findings* audit,
                        const RecordSet* only, const Notes& notes = {});

}  // namespace rl::cli
