#pragma once

#include "core/formats/reading/intake.h"

namespace rl {

/// Reads the source in the format that was asked for, or else in the one that labels most of its images. Images that
/// this leaves without labels take those that lie beside them in another format. One whose labels are elsewhere, or
/// cannot be read, is left out and never becomes a background.
Result<std::unique_ptr<Intake>> readLabels(const ImportOptions& options, Job& job);

}  // namespace rl
