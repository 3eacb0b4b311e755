#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/exchange/export.h"

namespace rl {

struct PlannedFile {
  Location name;
  std::string split;
  Compression compression = Compression::None;
  /// A whole source file's records, some of which may turn out to be dropped; or a list in the order of writing.
  std::variant<RecordSet::Run, std::vector<RecordId>> records;
  /// The record count that `name` states now, if it is a name that states one.
  std::optional<std::uint64_t> statedCount;
  /// How a DALI index beside it is named: the ending, and whether that replaces the file's own.
  std::optional<std::pair<std::string, bool>> indexEnding;
  std::optional<std::size_t> tfds;  ///< an index into Dataset::tfds
  std::optional<TfdsPlace> tfdsPlace;
};

struct ExportPlan {
  std::vector<PlannedFile> files;
  /// What goes before the names of the sources: the way down to them from TFDS's files, if those lie higher up.
  Location prefix;
  std::vector<Location> tfdsFolders;  ///< where each of Dataset::tfds goes
  std::uint64_t dropped = 0;          ///< and left out of the lists already
  std::vector<std::string> warnings;
};

Location indexNameFor(Location file, const std::string& ending, bool replacesExtension);

/// Decides which records go to which file. Reads no record unless they are to be rearranged.
Result<ExportPlan> planExport(const EditedDatasetPtr& source, const ExportOptions& options, const Known& known,
                              Job& job);

}  // namespace rl
