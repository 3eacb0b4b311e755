#pragma once

#include <QSizeF>

#include "core/dataset/dataset.h"
#include "core/image/box.h"

namespace rl {

struct Intake;
struct SourceImage;

/// All the boxes that some images have after edits, in the units of their labels.
using RevisedBoxes = std::map<const SourceImage*, std::vector<ExactBox>>;

/// The label files and images of a dataset that is in another format than records. Each split of it is one shard, whose
/// records are made as they are read, just as an import would make them. Thread-safe.
struct LabelSource {
  virtual ~LabelSource() = default;

  virtual const Intake& intake() const = 0;
  virtual const SourceImage& imageAt(const RecordPlace& place) const = 0;
  /// A box of that image's record, in the units and the orientation of its labels.
  virtual Result<ExactBox> asLabelled(const SourceImage& image, const ExactBox& fractions) const = 0;
  /// Where labels state another size than their images have, the boxes tell which is meant. False if these tell
  /// otherwise.
  virtual Result<bool> keepsItsScale(const RevisedBoxes& revised, Job& job) const = 0;
  /// Whether it is what was opened, or one of the label files or images.
  virtual bool holds(const Location& path) const = 0;

  Location source;           ///< what was opened, resolved
  std::string_view trainer;  ///< the name of the audit's profile for that format, if it has one
};

/// Gives `dataset` its shards, root and label map from the label files that its one input is or holds. False if there
/// are none. The readers of those formats are far above this folder, so core/import/in_place defines it.
Result<bool> openLabelFiles(Dataset& dataset, Job& job);

}  // namespace rl
