#pragma once

#include <map>
#include <set>

#include "core/convert/format.h"
#include "core/convert/orientation.h"
#include "core/exchange/export.h"

namespace rl {

/// What must be known of a record before any is written.
struct SurveyedImage {
  RecordId record;
  std::string filename;
  std::string split;
  std::optional<std::int64_t> id;
  ImageFormat format = ImageFormat::Jpeg;
  bool hasPixels = true;
  bool becomesPng = false;  ///< though it is an image file already
  QSize size;               ///< of its stored pixels
  Orientation orientation;  ///< of the file that is written. Labels are on the upright picture
  std::vector<std::optional<std::int64_t>> objectIds;  ///< for COCO, one for each box that is written
};

/// A class as the records use it.
struct UsedClass {
  std::optional<std::int64_t> id;
  std::vector<std::string> keypoints;
};

/// Things that are true of some records, and that the user should hear of.
enum class Oddity {
  NoPixels,
  RawPixels,
  SizeDisagrees,
  BoxNotFinite,
  BoxFarOutside,
  NoBoxes,
  Rotated,
  BoxMended,
  BoxUnusable,
  BoxRepeated,
  ImageRewritten,
  ImageUnusable,
  LabelsUnusable,
};

struct OddRecords {
  RecordSet records;
  std::string firstName;
};

struct ExportSurvey {
  std::vector<std::vector<SurveyedImage>> chunks;  ///< for each of the index's
  std::map<std::string, UsedClass> classes;        ///< by title
  std::set<std::string, std::less<>> keys;         ///< of features that have values
  std::map<Oddity, OddRecords> oddities;
  std::uint64_t imageBytes = 0;
};

/// Reads and verifies every record that is to be exported. Counts them, and lists damage, in `report`.
Result<ExportSurvey> surveyForExport(LabelFormat format, const EditedDataset& source, const ExportOptions& options,
                                     ExportReport& report, Job& job);

/// The name under which an object's class is exported.
std::string exportedTitle(const ClassRef& label, const LabelMap* map);

/// A record's image as a file: its own bytes, those of the file that it names, or its raw pixels as a PNG.
struct ImageFileBytes {
  std::string_view stored;  ///< in the record
  std::string made;
  bool wasRaw = false;

  std::string_view bytes() const { return made.empty() ? stored : made; }
};

/// Empty if the record has no image. Raw pixels are encoded only if `encode`.
Result<ImageFileBytes> imageFileOf(const RecordContext& record, bool encode);
/// The file that an export writes for a record that has pixels.
Result<ImageFileBytes> exportedFileOf(const RecordContext& record, const SurveyedImage& image);

}  // namespace rl
