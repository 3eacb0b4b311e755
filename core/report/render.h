#pragma once

#include <string>
#include <vector>

#include "core/dataset/record_source.h"
#include "core/image/class_colours.h"
#include "core/predictions/compared.h"

namespace rl {

struct RenderOptions {
  Location folder;
  std::vector<RecordId> records;
  int size = 0;  ///< of the longer side; 0 for the image's own, or a usual one on a sheet
  bool sheets = false;
  bool force = false;
  ClassColours colours;
  OverlayLayers layers;
  ShownPredictions predictions;
};

struct RenderReport {
  std::vector<Location> files;
  std::vector<std::string> problems;  ///< each such record gets a picture that says why
};

struct DrawnRecord {
  QImage image;
  std::string trouble;  ///< if its picture is missing or damaged
};

/// `size` is that of the longer side, or 0 for the image's own.
DrawnRecord drawRecord(const RecordSource& source, const Record& record, int size, const ClassColours& colours,
                       const OverlayLayers& layers, const ShownPredictions& predictions = {});

inline constexpr int kLargestRenderSize = 8192;

/// Writes a JPEG for each record, or contact sheets of them, into a folder that appears whole or not at all.
/// Drawing text needs a QGuiApplication.
Result<RenderReport> renderRecords(const RecordSource& source, const RenderOptions& options, Job& job);

}  // namespace rl
