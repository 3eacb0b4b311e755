#pragma once

#include <string>

#include "core/dataset/dataset.h"
#include "core/edit/renumbering.h"

/// Telling files, and the records in them, by what they hold. A record is known by its stored checksum.
namespace rl {

/// Of a shard's records, in order, in four little-endian bytes each.
std::string checksumsOf(const Dataset& dataset, std::size_t shard);

/// Equal for files of the same records, whatever their names, places and compression.
std::string contentOf(const Dataset& dataset, std::size_t shard);

/// Tells apart the exports of edits, which may hold a file just as its source does and must not share its history.
/// Empty if the files in `folder` belong to no such export.
std::string exportMarkOf(const Location& folder);

/// Finds the records of an earlier version of a file that a later one still holds, and adds them to `renumbering`.
/// Where there is doubt, as when one of two equal records has gone, a record counts as changed.
void matchRecords(std::string_view earlierChecksums, RecordId earlierFirst, std::string_view laterChecksums,
                  RecordId laterFirst, Renumbering& renumbering);

}  // namespace rl
