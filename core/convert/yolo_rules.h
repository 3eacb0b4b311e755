#pragma once

#include <optional>
#include <string_view>

#include "core/image/box.h"
#include "core/image/header.h"

/// What Ultralytics trains on. It discards a whole image for one box or one property of the file that it dislikes.
namespace rl {

/// With its corners in order and cut to the image; nothing if that leaves no area.
std::optional<ExactBox> trainableBox(const ExactBox& box);

/// The whole number by which an image must be enlarged to have sides of ten pixels.
int enlargementFor(QSize size);

enum class YoloImage { Fit, NeedsPng, Unreadable };
/// Decodes only images whose bytes give a reason to.
YoloImage judgeForYolo(std::string_view bytes, const ImageHeader& header, QSize size);

/// Whether it looks at files of this name at all.
bool hasYoloExtension(std::string_view filename);

}  // namespace rl
