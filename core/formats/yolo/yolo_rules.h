#pragma once

#include <optional>
#include <string_view>

#include "core/formats/writing/image_survey.h"

/// What Ultralytics trains on. It discards a whole image for one box or one property of the file that it dislikes.
namespace rl {

/// With its corners in order and cut to the image; nothing if that leaves no area.
std::optional<ExactBox> trainableBox(const ExactBox& box);

/// Decodes only images whose bytes give a reason to.
void reviewForYolo(ImageInReview& each);

/// Whether it looks at files of this name at all.
bool hasYoloExtension(std::string_view filename);

}  // namespace rl
