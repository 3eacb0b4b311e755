#pragma once

#include <string_view>

#include "core/image/codec.h"

namespace rl {

Result<QSize> probeJpeg(std::string_view bytes);

/// Decodes as TensorFlow does by default, but at the smallest scale whose longer side is at least `minSide`, if that is
/// not 0. A cut or damaged image gives what is there, with a warning.
Result<DecodedImage> decodeJpeg(std::string_view bytes, int minSide);

/// Fails where TensorFlow would, on a JPEG that is past the limit of pixels. Takes a sixty-fourth of their memory.
Result<> checkJpegData(std::string_view bytes);

}  // namespace rl
