#pragma once

#include "core/exchange/export_plan.h"
#include "core/io/staged_folder.h"

namespace rl {

/// Writes the planned files and their indexes, each on one of the job's threads, and adds them to `report`. Without a
/// folder it only counts. Untouched records are copied with their own checksums.
Result<> writeShards(const EditedDataset& source, const ExportPlan& plan, const ExportOptions& options,
                     StagedFolder* folder, ExportReport& report, Job& job);

/// The error for damage that the user has not agreed to leave out.
Failure refuseDamage(std::string_view what);

}  // namespace rl
