#pragma once

#include "core/export/export.h"

namespace rl {

/// A small file that is written whole.
struct Sidecar {
  Location name;  ///< below the output folder
  std::string bytes;
};

/// What is remembered of records once they have been written or left out. Those of consecutive pieces add up.
struct ExportTally {
  std::uint64_t records = 0;
  std::uint64_t bytes = 0;  ///< before compression
  std::uint64_t changed = 0;
  std::uint64_t dropped = 0;
  std::vector<Notice> skipped;
  std::vector<RemovedObject> removedByFixes;
  std::vector<std::uint64_t> filenames;  ///< from markOfFilename(), where edits may have changed them

  // A sink fills in those that it will need later.
  std::vector<std::uint32_t> sizes;    ///< of each record, for an index
  std::vector<RecordId> namingImages;  ///< records that hold only the path of their image
  std::vector<std::string> deferred;   ///< text that belongs after the last piece

  void add(ExportTally later);
  void addTo(ExportReport& report) const;

  /// Whether a record is to be written. One that is dropped or damaged is counted, or stops the export.
  Result<bool> admit(const Record& record, const Dataset& dataset, const ExportOptions& options);
  /// Treats a record as damaged.
  Result<> skip(const Record& record, std::string_view cause, const Dataset& dataset, const ExportOptions& options);
};

/// Consecutive records of a planned file, ready to write. The file is the same wherever it is cut into pieces.
struct Piece {
  bool countsOnly = false;  ///< only the tally will be looked at
  std::string bytes;
  std::vector<Sidecar> files;  ///< of single records, such as their images
  ExportTally tally;
};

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

/// The error for damage that the user has not agreed to leave out.
Failure refuseDamage(std::string_view what);

}  // namespace rl
