#pragma once

#include <deque>
#include <map>
#include <memory>

#include <QSizeF>

#include "core/formats/common/category_note.h"
#include "core/formats/common/coco_mask.h"
#include "core/formats/reading/file_index.h"
#include "core/formats/reading/import_options.h"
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
  std::optional<std::int64_t> id;
  std::uint32_t classIndex = 0;
  std::uint32_t entry = 0;  ///< in its label file: its line, or its place among the objects there
  std::optional<float> area;
  bool crowd = false;
  bool group = false;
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
  std::string labelFile;               ///< empty for a background that no file describes
  std::uint32_t entry = 0;             ///< in a label file that lists images apart from their objects
};

struct SourceClass {
  std::string name;
  std::optional<std::int64_t> id;
  CategoryNote note;
  // As the labels have them, whatever an import makes of them.
  std::string ownName;
  std::optional<std::int64_t> ownId;
};

struct YoloConfig;

/// All that an import has read of its source in one format. A reader fills it in on one thread.
struct Intake {
  Intake(const ImportOptions& given, const Format& kind, const Location& labels, Job& running);

  /// Fills `imageFiles` from the folder that the user gave, or from around the source.
  Result<> indexImages();
  /// The source itself, or the files below it with these extensions. A detector's output among them is passed over.
  Result<std::vector<Location>> labelFiles(const std::vector<std::string>& extensions);
  /// The split that a file of many images' labels announces by its name or folders.
  std::string splitOfLabels(const Location& file) const;

  /// Calls `read` for each of `items`, as a stage of the job.
  Result<> readEach(auto& items, const auto& read) {
    job.beginStage("Reading labels", items.size());
    for (auto& item : items) {
      if (job.stopRequested()) return cancelled();
      RL_TRY(read(item));
      job.advance(1);
    }
    return {};
  }
  /// Gives `image` an object for each line of a text file that is neither blank nor a comment.
  Result<> readObjectLines(const Location& file, std::string_view text, SourceImage& image,
                           const std::function<Result<SourceObject>(std::string_view line)>& objectOf);

  /// Adds `image` with the file that `name` stands for, or else a finding.
  void addImage(SourceImage image, std::string_view name, const Location& labelFile);
  std::uint32_t addObject(SourceObject object);
  std::uint32_t classNamed(std::string_view name);
  /// A new class, even if its name is taken.
  std::uint32_t addClass(SourceClass added);
  const std::string& pathOf(const SourceImage& image) const { return imageFiles.files()[image.file].path; }

  /// The file's name is put in front of the message.
  ImportFinding finding(ImportFinding::Kind kind, const Location& file, std::string_view message) const;
  void note(ImportFinding::Kind kind, const Location& file, std::string_view message);
  template <typename First, typename... Rest>
  void note(ImportFinding::Kind kind, const Location& file, fmt::format_string<First, Rest...> message, First&& first,
            Rest&&... rest) {
    note(kind, file, fmt::format(message, std::forward<First>(first), std::forward<Rest>(rest)...));
  }
  /// Says, once, that the labels have a detector's scores.
  void noteScores(const Location& file);
  void noteFractions(const Location& file);
  /// For labels that cannot be understood: a failure, or a finding if the user has agreed to skip them.
  Result<> reject(const Location& file, std::string_view message);
  /// A path below the dataset's folder, where it lies there.
  std::string shortPath(const Location& file) const;

  const ImportOptions& options;
  const Format& format;
  Job& job;         ///< only while the labels are read
  Location source;  ///< absolute
  Location root;    ///< the dataset's folder
  FileIndex imageFiles{hasImageExtension};
  std::vector<SourceImage> images;
  std::deque<SourceObject> objects;
  std::vector<SourceClass> classes;
  std::map<std::string, std::uint32_t, std::less<>> classByName;
  std::set<std::size_t> accountedFor;  ///< image files that are left out, and have a finding already
  std::vector<ImportFinding> findings;
  std::shared_ptr<const YoloConfig> yoloConfig;
  /// What the format says of every object, so that records get a list even where no object has a value for it.
  struct {
    std::vector<bool SourceObject::*> flags;
    bool area = false;
    bool pose = false;
  } usual;
  bool numbersItsClasses = false;           ///< so a label map that merely lies beside it has no say
  std::function<bool()> imagesWereResized;  ///< asked only about an image of another size than its labels state
  bool holdsScores = false;
  bool namesAreMadeUp = false;  ///< nothing in the source names its classes
  bool listsItsImages = false;  ///< the source says which images belong to it, apart from their labels
};

}  // namespace rl
