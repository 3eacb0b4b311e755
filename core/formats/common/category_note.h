#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/layout/label_map/label_map.h"

namespace rl {

/// Written beside records, and beside labels that have no class ids of their own. An import takes its ids from it.
inline constexpr std::string_view kLabelMapName = "label_map.pbtxt";

/// What COCO says of a category, and a label map has no field for. The trainer refuses fields that it does not know, so
/// this is kept in a comment.
struct CategoryNote {
  std::int64_t id = 0;
  std::string name;
  std::string supercategory;
  std::vector<std::string> keypoints;
  std::vector<std::array<std::int64_t, 2>> skeleton;
  bool isClass = true;  ///< false for one that only heads the others

  bool saysAnything() const { return !supercategory.empty() || !keypoints.empty() || !skeleton.empty() || !isClass; }
};

/// One line, with its end.
std::string commentOf(const CategoryNote& note);
/// Those in the comments of a label map. One that stands above a class gets that class's present id and name.
std::vector<CategoryNote> categoryNotesIn(const LabelMap& map);

}  // namespace rl
