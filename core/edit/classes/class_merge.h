#pragma once

#include "core/edit/classes/class_plan.h"
#include "core/edit/classes/map_reach.h"

namespace rl {

/// Makes `plan`, which so far changes nothing, unite the label maps in its reach by name and rewrite the ids to match.
Result<> planMerge(ClassPlan& plan, std::span<const MapReach> reach, const Dataset& dataset);

}  // namespace rl
