#pragma once

#include "core/base/names.h"

namespace rl {

/// The ways, other than TFRecords, in which people keep images and their boxes.
enum class LabelFormat { Coco, Voc, Yolo, Csv };
inline constexpr EnumNames<LabelFormat, 4> kLabelFormatNames{{"coco", "voc", "yolo", "csv"}};
inline constexpr EnumNames<LabelFormat, 4> kLabelFormatTitles{{"COCO", "Pascal VOC", "YOLO", "CSV"}};

/// Those, and one that is only read.
enum class ImportFormat { Coco, Voc, Yolo, Csv, OpenImages };
inline constexpr EnumNames<ImportFormat, 5> kImportFormatNames{{"coco", "voc", "yolo", "csv", "open-images"}};
inline constexpr EnumNames<ImportFormat, 5> kImportFormatTitles{{"COCO", "Pascal VOC", "YOLO", "CSV", "Open Images"}};

/// Written beside records, and beside labels that have no class ids of their own. An import takes its ids from it.
inline constexpr std::string_view kLabelMapName = "label_map.pbtxt";

}  // namespace rl
