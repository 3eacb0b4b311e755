#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <QImage>
#include <QSize>

#include "core/base/names.h"
#include "core/base/result.h"

/// Encoded images of every supported format, told apart by content. All of it is thread-safe.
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

/// Reads only the header.
Result<QSize> probeImage(std::string_view bytes);

/// `minSide`, if not 0, allows a reduced image whose longer side is at least that.
Result<DecodedImage> decodeImage(std::string_view bytes, int minSide = 0);

/// Ready to paint, and no larger than `maxSide` if that is not 0.
QImage forDisplay(const QImage& image, int maxSide);

/// `format` is Jpeg or Png.
Result<std::string> encodeImage(const QImage& image, ImageFormat format, int quality = 85);

}  // namespace rl
