#pragma once

#include "core/predictions/suspects/beliefs.h"

namespace rl {

/// Works out how likely each label is to be right, given the predictions around it. The detector's habits and the rate
/// of mistakes are fitted to the beliefs, and the beliefs to those, in turn. There must be at least one label.
Result<Beliefs> weighEvidence(const Evidence& evidence, Job& job);

}  // namespace rl
