#pragma once

#include "core/export/sink.h"

namespace rl {

/// Makes the pieces of the planned files on the job's threads, and writes them. Without a folder it only counts.
/// Returns a tally for each file.
Result<std::vector<ExportTally>> writePlannedFiles(const Export& run, const ExportPlan& plan, const ExportSink& sink,
                                                   StagedFolder* folder);

}  // namespace rl
