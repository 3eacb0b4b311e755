#pragma once

#include <map>
#include <set>

#include "core/export/sink.h"
#include "core/image/header.h"
#include "core/image/orientation.h"
#include "core/layout/annotations.h"

namespace rl {

class LabelWriter;

/// What must be known of a record before any is written.
struct SurveyedImage {
  RecordId record;
  std::string filename;
  std::string split;
  std::optional<std::int64_t> id;
  ImageFormat format = ImageFormat::Jpeg;
  bool hasPixels = true;
  int pngScale = 0;         ///< unless 0, it is decoded, enlarged so many times and written as a PNG
  QSize size;               ///< of its stored pixels
  Orientation orientation;  ///< of the file that is written. Labels are on the upright picture
  std::vector<std::optional<std::int64_t>> objectIds;  ///< if the format has any, one for each box that is written
};

/// A class as the records use it.
struct UsedClass {
  std::optional<std::int64_t> id;
  std::vector<std::string> keypoints;
};

/// Something that is true of some records, and that the user should hear of.
struct Oddity {
  int rank = 0;  ///< among the warnings, and distinct within a format
  std::string_view words;
  bool leavesOut = false;  ///< such a record is not written

  auto operator<=>(const Oddity& other) const { return rank <=> other.rank; }
};

/// A record that has been measured, for a format to look at.
struct ImageInReview {
  SurveyedImage image;
  const std::vector<Object>& objects;
  std::string_view file;              ///< the bytes of its image
  std::optional<ImageHeader> header;  ///< nothing for raw pixels, or without an image
  std::set<Oddity> oddities;
};

struct OddRecords {
  RecordSet records;
  std::string firstName;
};

struct ImageSurvey {
  std::vector<SurveyedImage> images;                               ///< in the order of their records
  std::map<std::string, UsedClass> classes;                        ///< by title
  std::map<std::size_t, std::set<std::string, std::less<>>> keys;  ///< of features that have values, for each layout
  std::map<Oddity, OddRecords> oddities;
  std::uint64_t imageBytes = 0;
  ExportTally leftOut;
};

/// Reads and verifies every record that is to be exported.
Result<ImageSurvey> surveyImages(const Export& run, const LabelWriter& writer);

/// The name under which an object's class is exported.
std::string exportedTitle(const ClassRef& label, const LabelMap* map);

/// The file that an export writes for a record. Empty if it has no image.
Result<std::string> exportedFileOf(const RecordContext& record, const SurveyedImage& image);

}  // namespace rl
