#include "core/image/mask.h"

#include <algorithm>
#include <cmath>

#include <zlib.h>

#include <QtEndian>

#include "core/image/codec.h"

namespace rl {
namespace {

/// Nearest neighbour, since a blend of two classes is a third.
template <typename ValueAt>
QImage resampleMask(QSize from, QSize to, ValueAt valueAt) {
  QImage mask(to, QImage::Format_Indexed8);
  for (int y = 0; y < mask.height(); ++y) {
    const auto sourceY = static_cast<int>((2LL * y + 1) * from.height() / (2LL * to.height()));
    uchar* row = mask.scanLine(y);
    for (int x = 0; x < mask.width(); ++x) {
      row[x] = valueAt(static_cast<int>((2LL * x + 1) * from.width() / (2LL * to.width())), sourceY);
    }
  }
  return mask;
}

uchar clampToByte(double value) {
  return value >= 0.5 ? static_cast<uchar>(std::lround(std::min(value, 255.0))) : 0;
}

Result<QImage> decodeEncodedMask(std::string_view bytes, QSize shownSize) {
  RL_ASSIGN(const DecodedImage decoded, decodeImage(bytes));
  const QImage& image = decoded.pixels;
  return resampleMask(image.size(), shownSize, [&](int x, int y) {
    if (image.format() == QImage::Format_Grayscale16) {
      return clampToByte(reinterpret_cast<const quint16*>(image.constScanLine(y))[x]);
    }
    if (image.depth() == 8) return image.constScanLine(y)[x];
    return static_cast<uchar>(image.depth() == 1 ? (qGray(image.pixel(x, y)) != 0) : qGray(image.pixel(x, y)));
  });
}

std::string pngNumber(std::size_t number) {
  std::string bytes(sizeof(quint32), '\0');
  qToBigEndian(static_cast<quint32>(number), bytes.data());
  return bytes;
}

std::string pngChunk(std::string_view type, const std::string& data) {
  const std::string covered = std::string(type) + data;
  return pngNumber(data.size()) + covered +
         pngNumber(crc32_z(0, reinterpret_cast<const Bytef*>(covered.data()), covered.size()));
}

Result<std::string> deflateRuns(std::string bytes) {
  constexpr int kMemoryLevel = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, kMemoryLevel, Z_RLE) != Z_OK)
    return fail("out of memory");
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) return fail("cannot compress a mask");
  return packed;
}

}  // namespace

Result<QImage> decodeMask(const FeatureView& feature, std::size_t index, std::size_t count, QSize rawSize,
                          QSize shownSize) {
  std::vector<std::string_view> values;
  feature.readBytes(values);
  if (index < values.size() && sniffImageFormat(values[index])) return decodeEncodedMask(values[index], shownSize);

  RL_TRY(checkImageSize(rawSize.width(), rawSize.height()));
  const auto width = static_cast<std::size_t>(rawSize.width());
  const std::size_t pixels = width * static_cast<std::size_t>(rawSize.height());
  const auto place = [&](int x, int y) { return static_cast<std::size_t>(y) * width + static_cast<std::size_t>(x); };
  if (index < values.size() && !values[index].empty() && values[index].size() % pixels == 0) {
    const std::size_t sampleBytes = values[index].size() / pixels;  // wider samples are little-endian
    return resampleMask(rawSize, shownSize,
                        [&](int x, int y) { return static_cast<uchar>(values[index][place(x, y) * sampleBytes]); });
  }
  std::vector<double> numbers;
  feature.readNumbers(numbers);
  if (numbers.size() != pixels * count) {
    return fail("it is neither an image nor {} × {} values", rawSize.width(), rawSize.height());
  }
  return resampleMask(rawSize, shownSize,
                      [&](int x, int y) { return clampToByte(numbers[index * pixels + place(x, y)]); });
}

Result<std::string> encodeEmptyMask(QSize size) {
  RL_TRY(checkImageSize(size.width(), size.height()));
  QImage mask(size, QImage::Format_Grayscale8);
  mask.fill(0);
  return encodeImage(mask, ImageFormat::Png);
}

Result<std::string> encodeMaskPng(const QImage& mask) {
  using namespace std::string_literals;
  const auto width = static_cast<std::size_t>(mask.width());
  const auto height = static_cast<std::size_t>(mask.height());
  std::string rows;
  rows.reserve((width + 1) * height);
  for (int y = 0; y < mask.height(); ++y) {
    rows += '\0';  // no filter
    rows.append(reinterpret_cast<const char*>(mask.constScanLine(y)), width);
  }
  RL_ASSIGN(const std::string packed, deflateRuns(std::move(rows)));
  const std::string eightBitGrey = "\x08\0\0\0\0"s;
  return "\x89PNG\r\n\x1a\n" + pngChunk("IHDR", pngNumber(width) + pngNumber(height) + eightBitGrey) +
         pngChunk("IDAT", packed) + pngChunk("IEND", "");
}

}  // namespace rl
