#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/image/codec.h"

namespace rl {

enum class PixelKind : std::uint8_t { Unknown, Rgb, Grey, Alpha, Cmyk, Deep };

struct ImageHeader {
  ImageFormat format = ImageFormat::Raw;
  QSize size;  ///< empty if the header is damaged, and for formats that TensorFlow does not read
  PixelKind pixels = PixelKind::Unknown;
  int orientation = 1;            ///< EXIF's, from 1 to 8
  std::size_t orientationAt = 0;  ///< the place of that byte
  std::string_view refusal;       ///< why TensorFlow 2.19 fails on it, if the header shows that
  bool isPalettePng = false;
};

/// Nothing if the bytes are in no known format. Allocates nothing, and takes a hundredth of a decoder's time to start.
std::optional<ImageHeader> readImageHeader(std::string_view bytes);

/// The same file, but for its EXIF orientation. One without that tag stays as it is.
std::string withOrientation(std::string_view bytes, int orientation);
inline std::string withoutOrientation(std::string_view bytes) {
  return withOrientation(bytes, 1);
}

/// Fails unless the PNG's checksums hold and its data fills all its rows. Keeps no pixel, so the size does not matter.
Result<> checkPngData(std::string_view bytes);

}  // namespace rl
