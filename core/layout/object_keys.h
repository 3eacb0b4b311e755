#pragma once

#include <string>

#include "core/layout/layout.h"

namespace rl {

/// The EXIF orientation that an import cleared from the image, after turning the labels to fit its stored pixels.
inline constexpr std::string_view kSourceOrientationKey = "image/source_orientation";

/// The classes of a detector's output that is stored beside the labels. They follow when classes are merged or
/// renumbered.
inline constexpr std::string_view kDetectedClassKey = "image/detection/label";

/// Where TFDS keeps what others call the source id.
inline constexpr std::string_view kTfdsImageIdKey = "image/id";

/// Whether a stored area can be used as COCO's. Some writers store the box's share of the image instead.
inline bool isAreaInPixels(double stored, const ExactBox& fractions) {
  return stored >= 0 && stored < 1e30 && (stored == 0 || std::abs(stored - fractions.area()) > 1e-6);
}

/// Per-object lists that have no role in a layout, but a place in COCO or Pascal VOC. Empty if the layout has no prefix
/// for such lists.
struct ObjectKeys {
  explicit ObjectKeys(const Layout& layout) {
    if (layout.objectPrefixes.empty()) return;
    const std::string& prefix = layout.objectPrefixes.front();
    const bool tfds = layout.name == "tfds";
    id = prefix + "id";
    outline = prefix + "segmentation";
    crowd = prefix + "is_crowd";
    group = prefix + "group_of";
    difficult = prefix + (tfds ? "is_difficult" : "difficult");
    truncated = prefix + (tfds ? "is_truncated" : "truncated");
    occluded = prefix + "occluded";
    pose = prefix + "view";
    keypointCount = prefix + "keypoint/num";
    keypointNames = prefix + "keypoint/text";
  }

  std::string id;  ///< COCO's, of the annotation; as text, so that a box that is added later has none
  std::string outline;
  std::string crowd;
  std::string group;
  std::string difficult;
  std::string truncated;
  std::string occluded;
  std::string pose;
  std::string keypointCount;
  std::string keypointNames;
};

}  // namespace rl
