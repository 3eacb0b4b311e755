#pragma once

#include "core/export/sink.h"
#include "core/formats/reading/intake.h"

/// An export of label files to their own format, which changes in them only what was edited.
namespace rl {

/// Each part is there only if it differs from `was`. Places are in the units of the labels.
struct ObjectRevision {
  const SourceObject* was = nullptr;  ///< null for a new object, which has a box and a class
  bool isDeleted = false;
  std::optional<ExactBox> box;
  std::optional<std::size_t> classIndex;                     ///< among LabelChanges::classes
  std::vector<std::pair<bool SourceObject::*, bool>> flags;  ///< such as crowd
  std::vector<double> keypoints;                             ///< x, y and visibility of each
};

struct ImageRevision {
  const SourceImage* image = nullptr;
  QSizeF size;  ///< in the units of the labels
  bool isDropped = false;
  std::string newName;  ///< of its file, without a folder; empty if that stays
  std::vector<ObjectRevision> objects;
};

struct RevisedClass {
  const SourceClass* was = nullptr;  ///< null for a new one
  std::string name;                  ///< as the labels are to have it
  bool isGone = false;               ///< merged into another, or deleted

  bool isRenamed() const { return was && name != was->ownName; }
};

struct LabelChanges {
  const Intake& intake;
  bool withImages = true;
  std::vector<RevisedClass> classes;  ///< those of the intake, and then the new ones
  /// By label file. Under the empty name are backgrounds that have none.
  std::map<std::string, std::vector<ImageRevision>> images;
  std::vector<Location> otherFiles;  ///< that are copied, and are neither images nor their labels

  // What a format makes of these.
  std::map<Location, std::string> rewritten;  ///< the new content of files, which need not exist
  std::string obstacle;                       ///< why the changes cannot be made in its files
  std::vector<std::string> warnings;

  bool changesClasses() const {
    return std::ranges::any_of(classes,
                               [](const RevisedClass& each) { return !each.was || each.isRenamed() || each.isGone; });
  }
  bool changesNames() const {
    return std::ranges::any_of(classes, [](const RevisedClass& each) { return !each.was || each.isRenamed(); });
  }
  /// The label files of all images, in order.
  std::set<std::string> labelFiles() const;
  /// A name with its last part, or that part's stem, replaced by `newName` or its stem.
  static std::string withNewName(std::string_view written, const std::string& newName);
};

/// Null, with a warning in the report, if the edits do not fit those files, so that they must be written anew.
Result<std::unique_ptr<ExportSink>> makeRevisionSink(Export& run);
/// What the edits come to for the label files, without the part of a format. It counts the records in the report.
Result<> findLabelChanges(Export& run, LabelChanges& changes, ExportCounts& counts);

}  // namespace rl
