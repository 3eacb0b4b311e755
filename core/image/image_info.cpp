#include "core/image/image_info.h"

#include <QtEndian>

#include "core/base/limits.h"

namespace rl {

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

}  // namespace rl
