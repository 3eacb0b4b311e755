#include "core/image/header.h"

#include <array>
#include <memory>

#include <zlib.h>

#include <QtEndian>

namespace rl {
namespace {

constexpr std::size_t kPngSignatureBytes = 8;
constexpr std::size_t kPngChunkFraming = 12;

/// Reads numbers at any place; those past the end are 0.
struct HeaderBytes {
  std::string_view bytes;
  bool bigEndian = true;

  std::uint32_t operator()(std::size_t at, std::size_t width) const {
    std::uint32_t number = 0;
    for (std::size_t i = 0; i < width && at + width <= bytes.size(); ++i)
      number = number << 8 | static_cast<unsigned char>(bytes[at + (bigEndian ? i : width - 1 - i)]);
    return number;
  }
};

QSize sizeFrom(std::uint32_t width, std::uint32_t height) {
  return {static_cast<int>(width), static_cast<int>(height)};
}

/// `start` is the place of the TIFF structure in the file.
void readExif(std::string_view tiff, std::size_t start, ImageHeader& header) {
  constexpr std::uint32_t kOrientationTag = 0x112;
  constexpr std::size_t kEntryBytes = 12;
  const HeaderBytes number{tiff, tiff.starts_with("MM")};
  const std::size_t directory = number(4, 4);
  const std::size_t end = std::min(tiff.size(), directory + 2 + number(directory, 2) * kEntryBytes);
  for (std::size_t entry = directory + 2; entry + kEntryBytes <= end; entry += kEntryBytes) {
    const std::uint32_t value = number(entry + 8, 2);
    if (number(entry, 2) != kOrientationTag || value < 1 || value > 8) continue;
    header.orientation = static_cast<int>(value);
    header.orientationAt = start + entry + (number.bigEndian ? 9 : 8);
  }
}

void readJpegHeader(std::string_view bytes, ImageHeader& header) {
  using namespace std::string_view_literals;
  const HeaderBytes number{bytes};
  // Like libjpeg, this steps over stray bytes between segments.
  for (std::size_t at = 2; at + 4 <= bytes.size();) {
    const std::uint32_t marker = number(at + 1, 1);
    if (bytes[at] != '\xff' || marker == 0xff || marker < 0xc0 || (marker >= 0xd0 && marker <= 0xd8)) {
      ++at;
      continue;
    }
    if (marker == 0xda || marker == 0xd9) return;
    const std::string_view segment = bytes.substr(at + 4, std::max(number(at + 2, 2), 2U) - 2);
    if (marker == 0xe1 && segment.starts_with("Exif\0\0"sv) && header.orientationAt == 0)
      readExif(segment.substr(6), at + 10, header);
    if (marker <= 0xcf && marker != 0xc4 && marker != 0xc8 && marker != 0xcc) {
      const std::uint32_t components = number(at + 9, 1);
      header.size = sizeFrom(number(at + 7, 2), number(at + 5, 2));
      header.pixels = components == 1 ? PixelKind::Grey : components == 4 ? PixelKind::Cmyk : PixelKind::Rgb;
      if (std::uint64_t{number(at + 7, 2)} * number(at + 5, 2) * components >= 1U << 29)
        header.refusal = "it has 2^29 samples or more";
      return;
    }
    at += 4 + segment.size();
  }
}

void readPngHeader(std::string_view bytes, ImageHeader& header) {
  const HeaderBytes number{bytes};
  if (bytes.size() < 33) return;
  const std::uint32_t colourType = number(25, 1);
  header.size = sizeFrom(number(16, 4), number(20, 4));
  header.isPalettePng = colourType == 3;
  header.pixels = number(24, 1) == 16 ? PixelKind::Deep
                  : colourType >= 4   ? PixelKind::Alpha
                  : colourType == 0   ? PixelKind::Grey
                                      : PixelKind::Rgb;
  if (std::max(number(16, 4), number(20, 4)) > 1'000'000) header.refusal = "it has a side of over a million pixels";
  if (std::uint64_t{number(16, 4)} * number(20, 4) >= 1U << 29) header.refusal = "it has 2^29 pixels or more";
  for (std::size_t at = kPngSignatureBytes; at + kPngChunkFraming <= bytes.size();
       at += kPngChunkFraming + number(at, 4)) {
    const std::string_view type = bytes.substr(at + 4, 4);
    if (type == "IEND") return;
    if (type == "eXIf") readExif(bytes.substr(at + 8, number(at, 4)), at + 8, header);
    if (type == "tRNS" && header.isPalettePng) header.pixels = PixelKind::Alpha;
  }
  header.refusal = "it is cut short";
}

/// Qt shows what there is of a cut GIF without a word, so the blocks are followed to the end.
void readGifHeader(std::string_view bytes, ImageHeader& header) {
  const HeaderBytes number{bytes, false};
  const auto paletteBytes = [&](std::size_t flagsAt) -> std::size_t {
    return (number(flagsAt, 1) & 0x80) != 0 ? 6U << (number(flagsAt, 1) & 7) : 0;
  };
  header.size = sizeFrom(number(6, 2), number(8, 2));
  header.pixels = PixelKind::Rgb;
  std::size_t at = 13 + paletteBytes(10);
  while (number(at, 1) == '!' || number(at, 1) == ',') {
    at += bytes[at] == '!' ? 2 : 11 + paletteBytes(at + 9);
    while (number(at, 1) != 0) at += number(at, 1) + 1;
    ++at;
  }
  if (number(at, 1) != ';') header.refusal = "it is cut short";
}

void readBmpHeader(std::string_view bytes, ImageHeader& header) {
  const HeaderBytes number{bytes, false};
  const std::uint32_t bits = number(28, 2);
  const std::uint32_t height = std::min(number(22, 4), 0U - number(22, 4));  // negative if stored from the top
  header.size = sizeFrom(number(18, 4), height);
  header.pixels = bits == 8 ? PixelKind::Grey : bits == 32 ? PixelKind::Alpha : PixelKind::Rgb;
  const double rowBytes = std::ceil(static_cast<double>(number(18, 4)) * bits / 32) * 4;
  const double lastPixelEnd = number(10, 4) + rowBytes * (height - 1.0) + number(18, 4) * (bits / 8.0);
  if (bits != 8 && bits != 24 && bits != 32) {
    header.refusal = "it has neither 8, 24 nor 32 bits to a pixel";
  } else if (std::abs(lastPixelEnd - static_cast<double>(bytes.size())) >= 4) {
    header.refusal = "its length is not that of its pixels";
  }
}

/// Inflates one piece of a stream, and only counts what comes out. Stops at `wanted` bytes in all, or where the stream
/// ends or is damaged.
void inflateToCount(z_stream& stream, std::string_view piece, std::uint64_t wanted) {
  std::array<Bytef, 1 << 16> sink;
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
  stream.avail_in = static_cast<uInt>(piece.size());
  for (int status = Z_OK; status == Z_OK && stream.total_out < wanted;) {
    stream.next_out = sink.data();
    stream.avail_out = static_cast<uInt>(sink.size());
    status = inflate(&stream, Z_NO_FLUSH);
  }
}

}  // namespace

Result<> checkPngData(std::string_view bytes) {
  constexpr std::array<std::uint64_t, 8> kSamplesOfColourType{1, 0, 3, 1, 2, 0, 4, 0};
  const HeaderBytes number{bytes};
  const std::uint64_t rowBits = kSamplesOfColourType[number(25, 1) % 8] * number(24, 1) * number(16, 4);
  if (rowBits == 0) return fail("the PNG header is damaged");
  const std::uint64_t wanted = ((rowBits + 7) / 8 + 1) * number(20, 4);  // an interlaced image has a few more
  z_stream stream{};
  inflateInit(&stream);
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  for (std::size_t at = kPngSignatureBytes; at + kPngChunkFraming <= bytes.size();
       at += kPngChunkFraming + number(at, 4)) {
    const std::string_view chunk = bytes.substr(at + 4, std::size_t{number(at, 4)} + 4);
    if (!chunk.starts_with("IHDR") && !chunk.starts_with("IDAT")) continue;
    if (crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()) != number(at + 4 + chunk.size(), 4))
      return fail("the PNG is damaged");
    if (chunk.starts_with("IDAT")) inflateToCount(stream, chunk.substr(4), wanted);
  }
  if (stream.total_out < wanted) return fail("the PNG is damaged or cut short");
  return {};
}

std::optional<ImageHeader> readImageHeader(std::string_view bytes) {
  const auto format = sniffImageFormat(bytes);
  if (!format) return std::nullopt;
  ImageHeader header{*format};
  switch (*format) {
    case ImageFormat::Jpeg: readJpegHeader(bytes, header); break;
    case ImageFormat::Png: readPngHeader(bytes, header); break;
    case ImageFormat::Bmp: readBmpHeader(bytes, header); break;
    case ImageFormat::Gif: readGifHeader(bytes, header); break;
    default: header.refusal = "only JPEG, PNG, GIF and BMP are supported";
  }
  if (header.size.isEmpty() && header.refusal.empty()) header.refusal = "its header is damaged or cut short";
  return header;
}

std::string withOrientation(std::string_view bytes, int orientation) {
  std::string tagged(bytes);
  const auto header = readImageHeader(bytes);
  if (!header || header->orientationAt == 0 || header->orientation == orientation) return tagged;
  tagged[header->orientationAt] = static_cast<char>(orientation);
  if (header->format != ImageFormat::Png) return tagged;
  const HeaderBytes number{bytes};
  std::size_t chunk = kPngSignatureBytes;
  while (chunk + kPngChunkFraming + number(chunk, 4) <= header->orientationAt)
    chunk += kPngChunkFraming + number(chunk, 4);
  const std::size_t covered = std::size_t{number(chunk, 4)} + 4;
  if (chunk + covered + 8 > tagged.size()) return tagged;
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(&tagged[chunk + 4]), covered);
  qToBigEndian(static_cast<quint32>(checksum), &tagged[chunk + 4 + covered]);
  return tagged;
}

}  // namespace rl
