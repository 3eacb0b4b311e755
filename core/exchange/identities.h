#pragma once

#include "core/exchange/export.h"

/// What an export does to the filenames and source ids that tell records apart.
namespace rl {

/// Counts the records whose filenames the edits have made alike, and warns of them. That can be meant.
Result<> reportFilenameCollisions(const EditedDataset& source, const ExportOptions& options, ExportReport& report,
                                  Job& job);

/// Source ids often count from 0 in each split. Where the export joins splits, this adds a step that gives a new id to
/// each record whose own is taken by an earlier split.
Result<EditedDatasetPtr> withDistinctSourceIds(const EditedDatasetPtr& source, const ExportOptions& options,
                                               ExportReport& report, Job& job);

}  // namespace rl
