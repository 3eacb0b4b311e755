#pragma once

#include <string_view>

#include "core/image/image_info.h"

namespace rl {

Result<QSize> probeJpeg(std::string_view bytes);

/// Decodes as TensorFlow does by default, but at the smallest scale whose longer side is at least `minSide`, if that is
/// not 0. A cut or damaged image gives what is there, with a warning.
Result<DecodedImage> decodeJpeg(std::string_view bytes, int minSide);

}  // namespace rl
