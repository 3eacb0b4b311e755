#pragma once

#include <string>
#include <string_view>

#include "core/image/image_info.h"

/// Encoded images of every supported format, told apart by content. All of it is thread-safe.
namespace rl {

/// Reads only the header.
Result<QSize> probeImage(std::string_view bytes);

/// `minSide`, if not 0, allows a reduced image whose longer side is at least that.
Result<DecodedImage> decodeImage(std::string_view bytes, int minSide = 0);

/// Ready to paint, and no larger than `maxSide` if that is not 0.
QImage forDisplay(const QImage& image, int maxSide);

/// `format` is Jpeg or Png.
Result<std::string> encodeImage(const QImage& image, ImageFormat format, int quality = 85);

}  // namespace rl
