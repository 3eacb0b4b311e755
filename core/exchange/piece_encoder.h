#pragma once

#include "core/exchange/export_plan.h"

namespace rl {

/// Some consecutive records of an output file, framed and ready to write.
struct Piece {
  std::string bytes;                 ///< empty in a dry run
  std::vector<std::uint64_t> sizes;  ///< of each record, with its framing
  std::vector<RecordId> namingImages;
  ExportReport report;  ///< what was changed, dropped, skipped and removed
};

/// Reads, checks, edits and frames records. One for each thread; its arguments must outlive it.
class PieceEncoder {
 public:
  PieceEncoder(const EditedDataset& source, const ExportOptions& options, bool keepsBytes);

  /// Valid until the next call.
  Result<Piece*> encode(std::span<const RecordId> records);

 private:
  Result<> add(RecordId id);
  Result<> skip(const Record& record);

  const EditedDataset& source_;
  const ExportOptions& options_;
  bool keepsBytes_;
  std::unique_ptr<RecordReader> reader_;
  Piece piece_;
};

}  // namespace rl
