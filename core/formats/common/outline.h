#pragma once

#include <optional>

#include "core/formats/common/coco_mask.h"
#include "core/image/box.h"

namespace rl {

/// An object's segmentation as a record keeps it. Edits pass it along without understanding it, so it notes the box and
/// area that it came with, and an export can tell what has happened to the box since.
struct ObjectOutline {
  CocoMask mask;  ///< empty for an object that came without one
  QSize size;     ///< of the stored pixels
  ExactBox box;   ///< in fractions
  std::optional<double> area;

  /// Whether an edit has changed the box from the one that it came with.
  bool isLeftBy(const ExactBox& now) const;
  /// What takes it along with a box that no longer holds it. While the box does, it stays where it is.
  QTransform moveAlongWith(const ExactBox& now) const;
};

/// JSON, with a version.
std::string textOf(const ObjectOutline& outline);
/// Nothing for any other text, such as the empty one of a box that was added later.
std::optional<ObjectOutline> readOutline(std::string_view text);

}  // namespace rl
