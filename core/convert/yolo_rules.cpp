#include "core/convert/yolo_rules.h"

#include <zlib.h>

#include <QtEndian>

#include "core/convert/file_index.h"
#include "core/image/codec.h"

namespace rl {
namespace {

/// As Pillow's verify() sees it: every chunk up to the last is there, with the right checksum.
bool isWholePng(std::string_view bytes) {
  constexpr std::size_t kSignature = 8;
  constexpr std::size_t kFraming = 12;
  for (bytes.remove_prefix(std::min(kSignature, bytes.size())); bytes.size() >= kFraming;) {
    const std::size_t length = qFromBigEndian<quint32>(bytes.data());
    if (bytes.substr(4, 4) == "IEND") return true;
    if (bytes.size() < length + kFraming || crc32_z(0, reinterpret_cast<const Bytef*>(&bytes[4]), length + 4) !=
                                                qFromBigEndian<quint32>(&bytes[length + 8]))
      return false;
    bytes.remove_prefix(length + kFraming);
  }
  return false;
}

}  // namespace

std::optional<ExactBox> trainableBox(const ExactBox& box) {
  constexpr double kThinnest = 1e-7;  // any less is written as 0
  const auto inside = [](double value) { return std::clamp(value, 0.0, 1.0); };
  const ExactBox cut{inside(std::min(box.xmin, box.xmax)), inside(std::min(box.ymin, box.ymax)),
                     inside(std::max(box.xmin, box.xmax)), inside(std::max(box.ymin, box.ymax))};
  return box.isFinite() && cut.width() > kThinnest && cut.height() > kThinnest ? std::optional(cut) : std::nullopt;
}

int enlargementFor(QSize size) {
  constexpr int kShortestSide = 10;
  const int side = std::max(1, std::min(size.width(), size.height()));
  return side >= kShortestSide ? 1 : (kShortestSide + side - 1) / side;
}

YoloImage judgeForYolo(std::string_view bytes, const ImageHeader& header, QSize size) {
  const bool needsPng = header.format == ImageFormat::Gif || enlargementFor(size) > 1 ||
                        (header.format == ImageFormat::Png && !isWholePng(bytes));
  const bool mayBeCut = header.format == ImageFormat::Jpeg
                            ? !bytes.ends_with("\xff\xd9") || header.size.isEmpty()
                            : header.format == ImageFormat::Bmp && !header.refusal.empty();
  if (!needsPng && !mayBeCut) return YoloImage::Fit;
  const Result<DecodedImage> decoded = decodeImage(bytes);
  if (!decoded || !decoded->refusal.empty()) return YoloImage::Unreadable;
  return needsPng ? YoloImage::NeedsPng : YoloImage::Fit;
}

bool hasYoloExtension(std::string_view filename) {
  constexpr std::array kKnown{".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"};
  return std::ranges::any_of(kKnown, [&](const char* each) { return hasExtension(filename, each); });
}

}  // namespace rl
