#pragma once

#include "core/convert/intake.h"
#include "core/convert/object_keys.h"
#include "core/example/example.h"

namespace rl {

struct MadeRecord {
  bool leftOut = false;
  std::string bytes;  ///< with its framing; empty in a dry run
  std::vector<ImportFinding> findings;
};

/// Makes Object Detection API records of an Intake whose classes all have ids. Any thread may call it.
class RecordMaker {
 public:
  explicit RecordMaker(const Intake& intake);

  Result<MadeRecord> make(const SourceImage& image, std::string filename, std::int64_t sourceId) const;

 private:
  /// The size that the image's labels are measured against. Adds what there is to say about it.
  QSizeF measure(const SourceImage& image, QSize size, int orientation, MadeRecord& made) const;
  void setObjects(const SourceImage& image, QSizeF unit, Example& example) const;
  void setKeypoints(const SourceImage& image, QSizeF unit, Example& example) const;
  Result<BytesValues> drawMasks(const SourceImage& image, QSizeF unit, MadeRecord& made) const;
  void note(const SourceImage& image, ImportFinding::Kind kind, std::string_view message, MadeRecord& made) const;

  const Intake& intake_;
  const Layout& layout_;
  ObjectKeys keys_;
  std::size_t keypoints_ = 0;  // of every object, since the trainer takes them as a rectangle
  bool namesKeypoints_ = false;
  bool anyOccluded_ = false;
};

}  // namespace rl
