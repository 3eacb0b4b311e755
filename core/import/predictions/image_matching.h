#pragma once

#include "core/import/predictions/prediction_file.h"
#include "core/predictions/labelled_images.h"

namespace rl {

/// Finds the record of each image in `file`. Files may call an image by its name, its source id or the stem of its
/// name, and one way is chosen for all. `labelled` has the records before any edit, and `edited` after, for their new
/// names. Fails if no image matches.
Result<Predictions> matchImages(PredictionFile file, const LabelledImages& labelled, const LabelledImages& edited);

}  // namespace rl
