#pragma once

#include <span>
#include <string_view>

#include "core/layout/label_map/label_map.h"

namespace rl {

/// Gives each comment in a .pbtxt to the class that it stands in or above, so that it survives a rewriting. Those
/// before the first item and after the last go to `file`. `lines` says where each class's item starts, from 1.
void attachComments(std::string_view text, std::span<const int> lines, std::span<LabelClass> classes,
                    LabelMapFile& file);

}  // namespace rl
