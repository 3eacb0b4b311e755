#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/base/job.h"
#include "core/convert/format.h"
#include "core/dataset/notice.h"
#include "core/storage/storage.h"

namespace rl {

struct ImportOptions {
  Location source;                     ///< a label file, or a folder of them
  std::optional<ImportFormat> format;  ///< by default, told by the content
  Location images;                     ///< searched downwards; by default, around the source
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

struct ImportedFile {
  Location name;  ///< below the output folder
  std::string split;
  std::uint64_t records = 0;
};

struct ImportReport {
  ImportFormat format = ImportFormat::Coco;
  std::uint64_t records = 0;
  std::uint64_t boxes = 0;
  std::uint64_t classes = 0;
  std::vector<ImportedFile> files;
  std::vector<ImportFinding> findings;  ///< in the order of their kinds
};

/// The formats of a source's labels, by their content. Fails if there is none.
Result<std::set<ImportFormat>> findImportFormats(const Location& source, Job& job);

/// Writes Object Detection API records and their label map. The folder appears whole or not at all, no image is
/// compressed again, and whatever is left out is among the findings. A dry run reads only labels and image headers.
Result<ImportReport> importDataset(const ImportOptions& options, Job& job);

}  // namespace rl
