#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <QImage>
#include <QSize>

#include "core/base/names.h"
#include "core/base/result.h"

namespace rl {

enum class ImageFormat { Jpeg, Png, Gif, Bmp, WebP, Tiff, Raw };
inline constexpr EnumNames<ImageFormat, 7> kImageFormatNames{{"JPEG", "PNG", "GIF", "BMP", "WebP", "TIFF", "Raw"}};

/// The format that the first bytes announce. Raw pixels announce none.
std::optional<ImageFormat> sniffImageFormat(std::string_view bytes);

struct DecodedImage {
  QImage pixels;  ///< as stored, with no EXIF rotation; possibly reduced
  ImageFormat format = ImageFormat::Raw;
  QSize fullSize;
  std::size_t storedBytes = 0;
  std::string warning;  ///< set if it can be shown, but is damaged
  std::string refusal;  ///< set if TensorFlow fails on that damage
};

/// Fails, naming the limit, on a size too large to decode.
Result<> checkImageSize(std::int64_t width, std::int64_t height);

}  // namespace rl
