#pragma once

#include "core/formats/format.h"
#include "core/formats/reading/file_index.h"

namespace rl {

/// Whether a file of this name is worth a look at its content.
bool mayHoldLabels(std::string_view name);
/// The formats of the labels among `files`, leaving aside a detector's output.
Result<FormatSet> formatsAmong(const FileIndex& files, const Location& root, Job& job);

}  // namespace rl
