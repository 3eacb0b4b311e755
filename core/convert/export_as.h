#pragma once

#include "core/convert/format.h"
#include "core/exchange/export.h"

namespace rl {

/// Writes the dataset with its edits applied, as image files and their labels; or without a `format`, as TFRecords. The
/// rules of exportRecords() hold for both. The report has a file for each split, and its warnings say what the format
/// cannot hold.
Result<ExportReport> exportAs(std::optional<LabelFormat> format, const EditedDatasetPtr& source,
                              const ExportOptions& options, const Known& known, Job& job);

}  // namespace rl
