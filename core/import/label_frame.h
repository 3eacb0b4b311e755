#pragma once
#include "core/dataset/label_source.h"
#include "core/formats/reading/intake.h"
#include "core/image/header.h"
#include "core/image/orientation.h"

namespace rl {

/// The picture that an image's labels were drawn on.
struct LabelFrame {
  QSizeF unit;              ///< what their coordinates are measured against
  Orientation orientation;  ///< how it lies to the stored pixels
  QSize stored;

  /// The image's own size, lying as the labels do.
  QSize size() const { return orientation.turned(stored); }
  /// Among the stored pixels, as fractions.
  ExactBox fractionsOf(const ExactBox& box) const {
    return orientation.toStored(
        {box.xmin / unit.width(), box.ymin / unit.height(), box.xmax / unit.width(), box.ymax / unit.height()});
  }
};

/// Whether the boxes show that the images whose labels state another size, of the same shape, were resized afterwards.
Result<bool> wereImagesResized(const Intake& intake, Job& job, const RevisedBoxes& revised = {});
/// The size of such an image; empty for any other.
QSizeF sizeIfScaled(const Intake& intake, const SourceImage& image);

/// Adds what there is to say about it to `findings`.
LabelFrame findLabelFrame(const Intake& intake, const SourceImage& image, const ImageHeader& header,
                          std::vector<ImportFinding>& findings);

}  // namespace rl
