#pragma once

#include "core/export/sink.h"

namespace rl {

/// Reads, checks, edits and encodes records. One for each thread; its arguments must outlive it.
class PieceMaker {
 public:
  PieceMaker(const EditedDataset& source, const ExportSink& sink, const ExportOptions& options, bool countsOnly);

  /// Valid until the next call.
  Result<Piece*> make(std::size_t file, std::span<const RecordId> records, Payloads payloads);

 private:
  const EditedDataset& source_;
  const ExportSink& sink_;
  const ExportOptions& options_;
  bool marksFilenames_;
  std::unique_ptr<RecordReader> reader_;
  Piece piece_;
};

/// Makes the pieces of the planned files on the job's threads, and writes them if the disk has room. Without a folder
/// it only counts. Returns a tally for each file.
Result<std::vector<ExportTally>> writePieces(const Export& run, const ExportPlan& plan, const ExportSink& sink,
                                             StagedFolder* folder);
/// The same for the files from `first` up to `end`, reading no more of the sources than their records.
Result<std::vector<ExportTally>> writeSomeFiles(const Export& run, const ExportPlan& plan, const ExportSink& sink,
                                                StagedFolder* folder, std::size_t first, std::size_t end);

}  // namespace rl
