#pragma once

#include <deque>
#include <map>
#include <memory>

#include <QSizeF>

#include "core/convert/coco_mask.h"
#include "core/convert/file_index.h"
#include "core/convert/import.h"
#include "core/image/box.h"
#include "core/layout/image_folder.h"

namespace rl {

/// What few objects have, kept apart because there can be millions of objects.
struct ObjectDetails {
  std::vector<float> keypoints;  ///< x, y and visibility of each, in the units of the box
  CocoMask mask;
  std::string pose;
};

struct SourceObject {
  ExactBox box;  ///< in pixels, unless its image says otherwise
  std::unique_ptr<ObjectDetails> details;
  std::uint32_t classIndex = 0;
  std::optional<float> area;
  bool crowd = false;
  bool difficult = false;
  bool truncated = false;
  bool occluded = false;
};

struct SourceImage {
  std::size_t file = 0;  ///< in Intake::imageFiles
  std::string split;
  QSizeF stated;  ///< empty if the labels give no size
  std::optional<std::int64_t> id;
  bool inFractions = false;
  std::vector<std::uint32_t> objects;  ///< in Intake::objects
};

struct SourceClass {
  std::string name;
  std::optional<std::int64_t> id;
  std::vector<std::string> keypoints;
};

/// All that an import has read of its source, whatever the format. A reader fills it in on one thread.
struct Intake {
  Intake(const ImportOptions& given, Job& running);

  /// Fills `imageFiles` from the folder that the user gave, or from around the source.
  Result<> indexImages();
  /// The source itself, or the files below it with this extension.
  Result<std::vector<fs::path>> labelFiles(const std::vector<std::string>& extensions) const;
  /// The split that a file of many images' labels announces by its name or folders.
  std::string splitOfLabels(const fs::path& file) const;

  /// Adds `image` with the file that `name` stands for, or else a finding.
  void addImage(SourceImage image, std::string_view name, const fs::path& labelFile);
  std::uint32_t addObject(SourceObject object);
  std::uint32_t classNamed(std::string_view name);

  /// The file's name is put in front of the message.
  ImportFinding finding(ImportFinding::Kind kind, const fs::path& file, std::string_view message) const;
  void note(ImportFinding::Kind kind, const fs::path& file, std::string_view message);
  /// For labels that cannot be understood: a failure, or a finding if the user has agreed to skip them.
  Result<> reject(const fs::path& file, std::string_view message);
  /// A path below the dataset's folder, where it lies there.
  std::string shortPath(const fs::path& file) const;

  const ImportOptions& options;
  Job& job;
  fs::path source;  ///< absolute
  fs::path root;    ///< the dataset's folder
  FileIndex imageFiles{hasImageExtension};
  std::vector<SourceImage> images;
  std::deque<SourceObject> objects;
  std::vector<SourceClass> classes;
  std::map<std::string, std::uint32_t, std::less<>> classByName;
  std::set<std::size_t> accountedFor;  ///< image files that are left out, and have a finding already
  std::vector<ImportFinding> findings;
};

Result<> readCoco(Intake& intake);
Result<> readVoc(Intake& intake);
Result<> readYolo(Intake& intake);
Result<> readCsv(Intake& intake);

/// The box around x, y, x, y…, joined with `box` if there is one.
ExactBox boundsOf(std::span<const double> coordinates, std::optional<ExactBox> box = std::nullopt);

}  // namespace rl
