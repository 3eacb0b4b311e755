#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/result.h"
#include "core/formats/reading/file_kind.h"
#include "core/storage/storage.h"

namespace rl {

struct Intake;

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

}  // namespace rl
