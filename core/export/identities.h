#pragma once

#include "core/export/sink.h"

/// What an export does to the filenames and source ids that tell records apart.
namespace rl {

/// A short hash of the filename above the record's id: all that is kept of most records to find those that collide.
std::uint64_t markOfFilename(std::string_view filename, RecordId record);
/// Counts the records whose filenames the edits have made alike, and warns of them. That can be meant.
Result<> reportFilenameCollisions(Export& run, std::span<const ExportTally> written);

/// Source ids often count from 0 in each split. Where the export joins splits, this adds a step that gives a new id to
/// each record whose own is taken by an earlier split.
Result<> makeSourceIdsDistinct(Export& run, std::vector<std::string>& warnings);

}  // namespace rl
