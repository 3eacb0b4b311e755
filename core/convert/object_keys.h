#pragma once

#include <string>

#include "core/layout/layout.h"

namespace rl {

/// Per-object lists that have no role in a layout, but a place in COCO or Pascal VOC. Empty if the layout has no prefix
/// for such lists.
struct ObjectKeys {
  explicit ObjectKeys(const Layout& layout) {
    if (layout.objectPrefixes.empty()) return;
    const std::string& prefix = layout.objectPrefixes.front();
    const bool tfds = layout.name == "tfds";
    crowd = prefix + "is_crowd";
    difficult = prefix + (tfds ? "is_difficult" : "difficult");
    truncated = prefix + (tfds ? "is_truncated" : "truncated");
    occluded = prefix + "occluded";
    pose = prefix + "view";
    keypointCount = prefix + "keypoint/num";
    keypointNames = prefix + "keypoint/text";
  }

  std::string crowd;
  std::string difficult;
  std::string truncated;
  std::string occluded;
  std::string pose;
  std::string keypointCount;
  std::string keypointNames;
};

}  // namespace rl
