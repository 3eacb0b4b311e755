#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/reading/file_kind.h"
#include "core/formats/reading/intake.h"

/// Finds the parts of a YOLO dataset: its settings, the places that those name, and its images with their labels.
namespace rl {

/// What a data.yaml or Darknet's .data says, or the little that a list of class names does.
struct YoloConfig {
  struct Part {
    std::string split;
    std::string place;  ///< a folder of images or a file that lists them, as it was written

    bool operator==(const Part&) const = default;
  };

  Location file;
  std::map<std::int64_t, std::string> names;  ///< by the number in the label files
  std::string base;                           ///< "path", as it was written
  std::vector<Part> parts;
  std::string namesFile;              ///< as it was written, and then as it was found
  std::optional<std::int64_t> count;  ///< of the classes
  bool hasBlankLines = false;         ///< in its list of names, where they have numbers and empty names
  std::size_t keypoints = 0;
  std::size_t keypointValues = 0;  ///< 2, or 3 with visibility
};

/// The most classes that may get made-up names.
inline constexpr std::int64_t kMostUnnamedClasses = 100'000;

/// The settings that the source is or holds, with the names of the classes from wherever those are. There may be none.
Result<YoloConfig> findYoloConfig(const Intake& intake);

FileRole roleInYolo(const Location& file, LabelFileKind kind);
bool isNamedLikeYolo(std::string_view name);
bool isClassListName(std::string_view name);

// Paths in a dataset's files are often written for another machine or another folder.

/// With its last "images" turned into "labels", as the trainers look for an image's labels.
Location labelPlaceOf(const Location& path);
/// The reverse.
Location imagePlaceOf(const Location& path);

/// The file or folder that a config means by `written`, if need be without the start of the path.
std::optional<Location> findPlace(const YoloConfig& config, const std::string& written);
/// The folder that `written` means, once the images have been moved to `images`.
std::optional<Location> findMovedPlace(const YoloConfig& config, const std::string& written, const Location& images);
/// The image that a line of a list leads to just as it is written.
std::optional<Location> findListedImage(const YoloConfig& config, const Location& list, std::string_view line);

/// The images of a YOLO dataset, each with its split and, unless it is a background, its label file. They have no
/// objects yet.
Result<std::vector<SourceImage>> findYoloImages(const YoloConfig& config, Intake& intake);

}  // namespace rl
