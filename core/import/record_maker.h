#pragma once

#include "core/example/example.h"
#include "core/import/label_frame.h"
#include "core/layout/object_keys.h"

namespace rl {

struct MadeRecord {
  bool leftOut = false;
  std::string bytes;  ///< with its framing; empty in a dry run
  std::vector<ImportFinding> findings;
};

/// Makes Object Detection API records of an Intake whose classes and images all have ids. Any thread may call it.
class RecordMaker {
 public:
  explicit RecordMaker(const Intake& intake);

  Result<MadeRecord> make(const SourceImage& image, std::string filename) const;
  /// The same from the bytes of its file, even if those are no image. The audit will then say so.
  Result<std::string> makeOf(std::string_view file, const SourceImage& image, std::string filename) const;
  /// How the labels of such a record lie on its image.
  LabelFrame frameOf(std::string_view file, const SourceImage& image) const;

 private:
  Result<> fill(MadeRecord& made, std::string_view file, const SourceImage& image, const LabelFrame& frame,
                std::string filename) const;
  void setObjects(const SourceImage& image, const LabelFrame& frame, Example& example) const;
  void setKeypoints(const SourceImage& image, const LabelFrame& frame, Example& example) const;
  Result<> setSegmentations(const SourceImage& image, const LabelFrame& frame, Example& example,
                            MadeRecord& made) const;
  void note(const SourceImage& image, ImportFinding::Kind kind, std::string_view message, MadeRecord& made) const;

  const Intake& intake_;
  const Layout& layout_;
  ObjectKeys keys_;
  std::size_t keypoints_ = 0;  // of every object, since the trainer takes them as a rectangle
  bool namesKeypoints_ = false;
  // A list is in every record if any object has a value for it, or if the format always does.
  std::vector<std::pair<std::string, bool SourceObject::*>> flags_;
  bool hasAreas_;
  bool hasPoses_;
  bool hasIds_ = false;
  bool hasOutlines_ = false;
};

}  // namespace rl
