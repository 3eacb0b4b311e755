#include "core/image/codec.h"

#include <mutex>

#include <QBuffer>
#include <QColorSpace>
#include <QImageReader>
#include <QImageWriter>
#include <QtEndian>

#include "core/base/limits.h"
#include "core/image/jpeg.h"
#include "core/image/png.h"

namespace rl {
namespace {

QByteArray qtFormatName(ImageFormat format) {
  return QByteArray::fromStdString(lowerAscii(kImageFormatNames[format]));
}

/// With `onlyHeader`, it gives no pixels.
Result<DecodedImage> decodeWithQt(std::string_view bytes, ImageFormat format, bool onlyHeader) {
  // checkImageSize() takes over from Qt's limit, whose error does not say what happened.
  static std::once_flag once;
  std::call_once(once, [] { QImageReader::setAllocationLimit(0); });
  QByteArray data = QByteArray::fromRawData(bytes.data(), std::ssize(bytes));
  QBuffer buffer(&data);
  QImageReader reader(&buffer, qtFormatName(format));
  reader.setAutoTransform(false);

  const std::string_view name = kImageFormatNames[format];
  DecodedImage image{.format = format, .fullSize = reader.size(), .storedBytes = bytes.size()};
  if (!image.fullSize.isValid()) {
    if (QImageReader::supportedImageFormats().contains(reader.format()))
      return fail("the {} header is damaged or cut short", name);
    return fail("showing {} images needs Qt's image formats plugin, which is not installed", name);
  }
  if (onlyHeader) return image;

  RL_TRY(checkImageSize(image.fullSize.width(), image.fullSize.height()));
  image.pixels = reader.read();
  if (image.pixels.isNull()) return fail("the {} is damaged or cut short", name);
  image.pixels.setColorSpace({});
  return image;
}

Result<ImageFormat> requireFormat(std::string_view bytes) {
  if (const auto format = sniffImageFormat(bytes)) return *format;
  if (bytes.empty()) return fail("the image is empty");
  return fail("the {} are not a JPEG, PNG, GIF, BMP, WebP or TIFF image", countOf(bytes.size(), "byte"));
}

}  // namespace

std::optional<ImageFormat> sniffImageFormat(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xff\xd8\xff")) return ImageFormat::Jpeg;
  if (bytes.starts_with("\x89PNG\r\n\x1a\n")) return ImageFormat::Png;
  if (bytes.size() < 18) return std::nullopt;
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) return ImageFormat::Gif;
  if (bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP") return ImageFormat::WebP;
  if (bytes.starts_with("II*\0"sv) || bytes.starts_with("MM\0*"sv)) return ImageFormat::Tiff;
  // Two letters prove little, so the size of the header that follows must be a real one.
  const auto bmpHeaderSize = qFromLittleEndian<quint32>(bytes.data() + 14);
  if (bytes.starts_with("BM") && bmpHeaderSize >= 12 && bmpHeaderSize <= 124) return ImageFormat::Bmp;
  return std::nullopt;
}

Result<> checkImageSize(std::int64_t width, std::int64_t height) {
  if (width <= 0 || height <= 0) return fail("the image's size of {} × {} is impossible", width, height);
  if (static_cast<std::uint64_t>(width) > limits::kImagePixels / static_cast<std::uint64_t>(height)) {
    return fail({ErrorCode::PastLimit}, "the image of {} × {} is past the limit of {} pixels", width, height,
                formatCount(limits::kImagePixels));
  }
  return {};
}

Result<QSize> probeImage(std::string_view bytes) {
  RL_ASSIGN(const ImageFormat format, requireFormat(bytes));
  if (format == ImageFormat::Jpeg) return probeJpeg(bytes);
  if (format == ImageFormat::Png) return decodePng(bytes, /*onlyHeader=*/true).map(&DecodedImage::fullSize);
  RL_ASSIGN(const DecodedImage header, decodeWithQt(bytes, format, /*onlyHeader=*/true));
  return header.fullSize;
}

Result<DecodedImage> decodeImage(std::string_view bytes, int minSide) {
  RL_ASSIGN(const ImageFormat format, requireFormat(bytes));
  if (format == ImageFormat::Png) return decodePng(bytes, /*onlyHeader=*/false);
  return format == ImageFormat::Jpeg ? decodeJpeg(bytes, minSide) : decodeWithQt(bytes, format, /*onlyHeader=*/false);
}

QImage forDisplay(const QImage& image, int maxSide) {
  QImage shown =
      image.convertToFormat(image.hasAlphaChannel() ? QImage::Format_ARGB32_Premultiplied : QImage::Format_RGB32);
  if (maxSide == 0 || std::max(shown.width(), shown.height()) <= maxSide) return shown;
  const QSize size = shown.size().scaled(maxSide, maxSide, Qt::KeepAspectRatio).expandedTo({1, 1});
  return shown.scaled(size, Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
}

Result<std::string> encodeImage(const QImage& image, ImageFormat format, int quality) {
  QBuffer buffer;
  QImageWriter writer(&buffer, qtFormatName(format));
  if (format == ImageFormat::Jpeg) writer.setQuality(quality);
  // Qt would otherwise record the resolution of the screen, and the same edit must give the same bytes everywhere.
  constexpr int kDotsPerMetre = 3780;
  QImage plain(image.constBits(), image.width(), image.height(), image.bytesPerLine(), image.format());
  plain.setColorTable(image.colorTable());
  plain.setDotsPerMeterX(kDotsPerMetre);
  plain.setDotsPerMeterY(kDotsPerMetre);
  if (!writer.write(plain)) return fail("cannot encode the image: {}", writer.errorString().toStdString());
  return buffer.data().toStdString();
}

}  // namespace rl
