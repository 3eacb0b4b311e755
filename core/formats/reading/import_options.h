#pragma once

#include <optional>
#include <string>

#include "core/dataset/notice.h"
#include "core/formats/format.h"

/// What the user tells an import, and what it tells them.
namespace rl {

struct ImportOptions {
  Location source;                 ///< a label file, or a folder of them
  const Format* format = nullptr;  ///< by default, told by the content
  Location images;                 ///< searched downwards; by default, around the source
  Location labelMap;  ///< gives classes their ids by name, and names the classes of YOLO labels that have no list
  Location folder;
  std::optional<std::size_t> shards;  ///< for each split
  bool masks = false;
  bool keepUnlabelled = false;  ///< images that no label file mentions become records without boxes
  bool statedSizes = false;     ///< boxes are measured against the size that the labels state
  bool skipDamaged = false;
  bool force = false;
  bool dryRun = false;
};

/// Something that an import noticed about its source.
struct ImportFinding {
  enum class Kind {
    LabelDamaged,
    LabelWithoutImage,
    ImageAmbiguous,
    ImageUnreadable,
    ImageLabelledTwice,
    ImageWithoutLabels,
    NameDisagrees,
    SizeDisagrees,
    ExifRotated,
    ClassUnlisted,
    MaskMissing,
    UnitsGuessed,
    SplitUnclear,
    FormatsMixed,
    ColumnsGuessed,
    ClassChanged,
    ClassSimilar,
    NotImported,
  };

  Kind kind = Kind::NotImported;
  std::string message;  ///< complete in itself: it names the file
  Location file;
  std::optional<RecordId> record;

  Severity severity() const { return kind == Kind::NotImported ? Severity::Note : Severity::Warning; }
};

inline constexpr EnumNames<ImportFinding::Kind, 18> kImportFindingNames{
    {"label-damaged", "label-without-image", "image-ambiguous", "image-unreadable", "image-labelled-twice",
     "image-without-labels", "name-disagrees", "size-disagrees", "exif-rotated", "class-unlisted", "mask-missing",
     "units-guessed", "split-unclear", "formats-mixed", "columns-guessed", "class-changed", "class-similar",
     "not-imported"}};

}  // namespace rl
