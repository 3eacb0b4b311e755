#include "core/image/codec.h"

#include <mutex>

#include <QBuffer>
#include <QColorSpace>
#include <QImageReader>
#include <QImageWriter>

#include "core/image/jpeg.h"

namespace rl {
namespace {

QByteArray qtFormatName(ImageFormat format) {
  return QByteArray::fromStdString(lowerAscii(kImageFormatNames[format]));
}

class QtImageReader {
 public:
  QtImageReader(std::string_view bytes, ImageFormat format)
      : bytes_(QByteArray::fromRawData(bytes.data(), std::ssize(bytes))),
        buffer_(&bytes_),
        reader_(&buffer_, qtFormatName(format)),
        name_(kImageFormatNames[format]) {
    // checkImageSize() takes over from Qt's limit, whose error does not say what happened.
    static std::once_flag once;
    std::call_once(once, [] { QImageReader::setAllocationLimit(0); });
    reader_.setAutoTransform(false);
  }

  Result<QSize> size() {
    const QSize size = reader_.size();
    if (size.isValid()) return size;
    if (!QImageReader::supportedImageFormats().contains(reader_.format())) {
      return fail("showing {} images needs Qt's image formats plugin, which is not installed", name_);
    }
    return fail("the {} header is damaged or cut short", name_);
  }

  Result<QImage> read() {
    QImage image = reader_.read();
    if (image.isNull()) return fail("the {} is damaged or cut short", name_);
    image.setColorSpace({});
    return image;
  }

 private:
  QByteArray bytes_;
  QBuffer buffer_;
  QImageReader reader_;
  std::string_view name_;
};

Result<ImageFormat> requireFormat(std::string_view bytes) {
  if (const auto format = sniffImageFormat(bytes)) return *format;
  if (bytes.empty()) return fail("the image is empty");
  return fail("the {} are not a JPEG, PNG, GIF, BMP, WebP or TIFF image", countOf(bytes.size(), "byte"));
}

}  // namespace

Result<QSize> probeImage(std::string_view bytes) {
  RL_ASSIGN(const ImageFormat format, requireFormat(bytes));
  return format == ImageFormat::Jpeg ? probeJpeg(bytes) : QtImageReader(bytes, format).size();
}

Result<DecodedImage> decodeImage(std::string_view bytes, int minSide) {
  RL_ASSIGN(const ImageFormat format, requireFormat(bytes));
  if (format == ImageFormat::Jpeg) return decodeJpeg(bytes, minSide);
  QtImageReader reader(bytes, format);
  RL_ASSIGN(const QSize size, reader.size());
  RL_TRY(checkImageSize(size.width(), size.height()));
  RL_ASSIGN(QImage pixels, reader.read());
  return DecodedImage{std::move(pixels), format, size, bytes.size()};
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
