#include "core/formats/yolo/yolo_rules.h"

#include <zlib.h>

#include <QtEndian>

#include "core/formats/reading/file_index.h"
#include "core/image/codec.h"

namespace rl {
namespace {

constexpr Oddity kBoxMended{210, "boxes that are inverted or leave the image are put in order and cut to it"};
constexpr Oddity kBoxUnusable{220, "boxes without an area inside the image are left out"};
constexpr Oddity kBoxRepeated{230, "boxes that repeat another are written once"};
constexpr Oddity kImageRewritten{
    240, "an image that YOLO's trainers would discard, such as a GIF or one under ten pixels, is written as a PNG"};
constexpr Oddity kImageUnusable{250, "a record whose image is damaged is left out", true};
constexpr Oddity kLabelsUnusable{260, "a record none of whose boxes can be trained on is left out", true};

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

/// The whole number by which an image must be enlarged to have sides of ten pixels.
int enlargementFor(QSize size) {
  constexpr int kShortestSide = 10;
  const int side = std::max(1, std::min(size.width(), size.height()));
  return side >= kShortestSide ? 1 : (kShortestSide + side - 1) / side;
}

void reviewFile(ImageInReview& each, const ImageHeader& header, int scale) {
  if (header.orientation != 1) each.image.orientation = Orientation(header.orientation);  // it always applies one
  const bool needsPng =
      header.format == ImageFormat::Gif || scale > 1 || (header.format == ImageFormat::Png && !isWholePng(each.file));
  const bool mayBeCut = header.format == ImageFormat::Jpeg
                            ? !each.file.ends_with("\xff\xd9") || header.size.isEmpty()
                            : header.format == ImageFormat::Bmp && !header.refusal.empty();
  if (!needsPng && !mayBeCut) return;
  if (const Result<DecodedImage> decoded = decodeImage(each.file); !decoded || !decoded->refusal.empty()) {
    each.oddities.insert(kImageUnusable);
  } else if (needsPng) {
    each.oddities.insert(kImageRewritten);
    each.image.format = ImageFormat::Raw;
    each.image.orientation = Orientation();
  }
}

void reviewBoxes(const std::vector<Object>& objects, std::set<Oddity>& oddities) {
  std::set<std::tuple<std::optional<std::int64_t>, std::string_view, double, double, double, double>> seen;
  for (const Object& object : objects) {
    const std::optional<ExactBox> box = trainableBox(object.box.as<double>());
    if (!box) {
      if (object.box.isFinite()) oddities.insert(kBoxUnusable);
      continue;
    }
    if (object.box.isInverted() || object.box.leavesImage()) oddities.insert(kBoxMended);
    if (!seen.emplace(object.label.id, object.label.name, box->xmin, box->ymin, box->xmax, box->ymax).second)
      oddities.insert(kBoxRepeated);
  }
  // Cutting boxes that are in pixels would leave nonsense, and an image that lost its boxes is no background.
  const auto inPixels = [](const Object& each) { return std::min(each.box.xmax, each.box.ymax) > 2; };
  if (!objects.empty() && (seen.empty() || std::ranges::all_of(objects, inPixels))) oddities.insert(kLabelsUnusable);
}

}  // namespace

std::optional<ExactBox> trainableBox(const ExactBox& box) {
  constexpr double kThinnest = 1e-7;  // any less is written as 0
  const auto inside = [](double value) { return std::clamp(value, 0.0, 1.0); };
  const ExactBox cut{inside(std::min(box.xmin, box.xmax)), inside(std::min(box.ymin, box.ymax)),
                     inside(std::max(box.xmin, box.xmax)), inside(std::max(box.ymin, box.ymax))};
  return box.isFinite() && cut.width() > kThinnest && cut.height() > kThinnest ? std::optional(cut) : std::nullopt;
}

void reviewForYolo(ImageInReview& each) {
  const int scale = enlargementFor(each.image.size);
  if (each.header) reviewFile(each, *each.header, scale);
  if (each.image.format == ImageFormat::Raw) each.image.pngScale = scale;
  reviewBoxes(each.objects, each.oddities);
}

bool hasYoloExtension(std::string_view filename) {
  constexpr std::array kKnown{".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"};
  return std::ranges::any_of(kKnown, [&](const char* each) { return hasExtension(filename, each); });
}

}  // namespace rl
