#pragma once

#include "core/audit/findings.h"
#include "core/edit/classes/class_plan.h"

/// What a `fix` step needs from beyond the record, and what it does to the schema.
namespace rl {

/// The checks that the step fixes. Those of "all" are the ones whose usual fix guesses nothing.
CheckSet checksFixedBy(const op::FixFindings& fix);

/// Whether a fix of one record can do without an audit.
bool standsAlone(Check check, Fix fix);

/// Whether the fix drops a record because another has the same picture.
bool dropsCopies(Check check, Fix fix);

/// Stores in `edit.resolved` what the findings say. They must be up to date, and deep enough for its checks.
/// Returns the number of copies that it keeps because their labels differ.
Result<std::uint64_t> resolveFix(Edit& edit, const Findings& findings, Job& job);

/// Whether the step carries out this fix anywhere.
bool makesFix(const Edit& edit, Fix fix);
bool fixDeletesObjects(const Edit& edit);

/// Whether a label map made from the data serves only to judge by. A fix leaves none behind, unless it merges classes
/// or stands in for a map that could not be read.
bool borrowsLabelMap(const Edit& edit);

/// Adds the step's effect on the label maps to `plan`.
void planFix(ClassPlan& plan, const Edit& edit);

}  // namespace rl
