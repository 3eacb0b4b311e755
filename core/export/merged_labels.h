#pragma once

#include "core/export/sink.h"

namespace rl {

/// Adds a step that merges the label maps if the options ask for that, so that every format has the same class ids.
/// Fails if they disagree and are not merged. With `mustBeOne`, they disagree even by listing different classes.
Result<> settleLabelMaps(Export& run, bool mustBeOne);

}  // namespace rl
