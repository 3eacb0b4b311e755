#pragma once

#include "core/formats/format.h"
#include "core/formats/reading/file_index.h"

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

bool isYamlName(std::string_view name);
bool isTableName(std::string_view name);

/// Importer::roleOf for a format whose files are all of one kind.
template <LabelFileKind Kind>
FileRole labelsIfOfKind(const Location& /*file*/, LabelFileKind kind) {
  return kind == Kind ? FileRole::Labels : FileRole::None;
}

}  // namespace rl
