#pragma once

#include <set>

#include "core/convert/file_index.h"
#include "core/convert/format.h"

namespace rl {

/// What a text file in a dataset's folder is.
enum class LabelFileKind {
  Other,
  Coco,
  Voc,
  Table,
  YoloLabels,
  NamedBoxes,    ///< one image's boxes, as the Open Images toolkit writes them
  UnknownBoxes,  ///< boxes, it seems, but in a form that no reader takes
  YoloYaml,
  DarknetData,
  ImageList,
};

/// The start of a file as UTF-8, for a look at it. Empty if it cannot be read.
std::string startOfFile(const Location& file);
/// By the start of its content.
LabelFileKind kindOfFile(const Location& file);
/// Whether a file of this name is worth that look.
bool mayHoldLabels(std::string_view name);
/// The formats of the labels among `files`, leaving aside a detector's output.
Result<std::set<ImportFormat>> formatsAmong(const FileIndex& files, const Location& root, Job& job);

}  // namespace rl
