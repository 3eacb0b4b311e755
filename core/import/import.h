#pragma once

#include "core/formats/reading/import_options.h"

namespace rl {

struct ImportReport {
  const Format* format = nullptr;
  std::uint64_t records = 0;
  std::uint64_t boxes = 0;
  std::uint64_t classes = 0;
  std::vector<ExportedFile> files;
  std::vector<ImportFinding> findings;  ///< in the order of their kinds
};

/// The formats of a source's labels, by their content. Fails if there is none.
Result<FormatSet> findImportFormats(const Location& source, Job& job);

/// Writes Object Detection API records and their label map. The folder appears whole or not at all, no image is
/// compressed again, and whatever is left out is among the findings. A dry run reads only labels and image headers.
Result<ImportReport> importDataset(const ImportOptions& options, Job& job);

}  // namespace rl
