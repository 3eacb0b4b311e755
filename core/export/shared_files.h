#pragma once

#include "core/export/sink.h"

/// The files of an export, written by the processes of the dataset's Division.
namespace rl {

/// A planned file, which lies with the run's parts until the commit.
struct SharedFile {
  ExportTally tally;
  std::string place;  ///< below the folder of the parts; empty in a dry run
  FileDigest digest;
  std::string stamp;  ///< while this holds, the file need not be read to know that the digest does
};

/// One for each planned file; nothing if this process is to write them. The sink's pieces must have no files of their
/// own.
Result<std::optional<std::vector<SharedFile>>> shareFiles(const Export& run, const ExportPlan& plan,
                                                          const ExportSink& sink);

/// Puts them into `folder`, if that is not null, and returns their tallies.
Result<std::vector<ExportTally>> gatherFiles(const Export& run, const ExportPlan& plan, std::vector<SharedFile> files,
                                             StagedFolder* folder);

/// To be called before the commit. A merge may be killed just after that, and its successor must not refuse the folder.
Result<> noteOwnOutput(const Export& run, const StagedFolder& folder);
/// Whether the output folder's manifest is one that this run has noted.
bool holdsOwnOutput(const Export& run);

}  // namespace rl
