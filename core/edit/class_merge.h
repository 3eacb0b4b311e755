#pragma once

#include "core/edit/class_plan.h"

namespace rl {

/// Makes `plan`, which so far changes nothing, unite its label maps by name and rewrite the ids to match.
Result<> planMerge(ClassPlan& plan, const Dataset& dataset);

}  // namespace rl
