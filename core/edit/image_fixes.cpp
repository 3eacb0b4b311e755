#include "core/edit/image_fixes.h"

#include <QTransform>

#include "core/image/codec.h"

namespace rl {
namespace {

/// An EXIF orientation as steps from the stored pixels to the upright picture: the flips, and then the transposition.
struct Turn {
  explicit Turn(int orientation)
      : flipsX(orientation == 2 || orientation == 3 || orientation >= 7),
        flipsY(orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7),
        transposes(orientation >= 5) {}

  bool flipsX;
  bool flipsY;
  bool transposes;
};

class ImageFixer {
 public:
  ImageFixer(const CheckedRecord& record, PendingChanges& pending)
      : record_(record), layout_(record.layout), example_(record.record().example), pending_(pending) {}

  Result<> fix(Fix fix) {
    if (fix == Fix::Recompute) return writeDigest(record_.imageBytes);
    if (!record_.header) return fail("it holds no image file");
    switch (fix) {
      case Fix::TakeImageSize:
        if (boxesHangOnStatedSize())
          return fail("its boxes are in pixels, and the size that it states may be the one that they were drawn on");
        return writeSize(record_.header->size);
      case Fix::CorrectFormat: return writeFormat(record_.header->format);
      case Fix::Reencode:
        if (record_.header->orientation != 1)
          return fail("re-encoding would lose its EXIF rotation; settle that first");
        return reencode();
      case Fix::RotatePixels: return reencode();
      case Fix::RotateBoxes: RL_TRY(turnKeypoints()); [[fallthrough]];
      default: return writeImage(withoutOrientation(record_.imageBytes), record_.header->size);
    }
  }

 private:
  bool boxesHangOnStatedSize() const {
    const bool inPixels = record_.inPixels || (layout_.boxUnits == BoxUnits::Pixels && !record_.objects().empty());
    return inPixels && !record_.annotations().size.isEmpty();
  }

  /// Only what the record has already: a fix adds no feature.
  Result<> write(const std::string& key, FeatureValues values) {
    if (example_.findList(key))
      return fail("\"{}\" has a value for each frame, which this fix cannot do", printable(key));
    if (!key.empty() && example_.find(key)) pending_.set(key, std::nullopt, std::move(values));
    return {};
  }

  Result<> writeSize(QSize size) {
    for (const auto& [role, side] : {std::pair(Role::Width, size.width()), {Role::Height, size.height()}}) {
      const FeatureView* stated = record_.features().find(layout_[role]);
      if (!stated || !stated->isNumeric()) continue;
      FeatureValues values = stated->values();
      putNumber(values, 0, side);
      RL_TRY(write(layout_[role], std::move(values)));
    }
    return {};
  }

  Result<> writeFormat(ImageFormat format) {
    return write(record_.rules.keys.format, BytesValues{lowerAscii(kImageFormatNames[format])});
  }

  Result<> writeDigest(std::string_view image) {
    const std::string_view stated = record_.text(record_.rules.keys.digest);
    if (stated.empty()) return {};
    const QByteArray digest = QByteArray::fromStdString(sha256Of(image));
    const bool base64 = std::ssize(stated) < digest.size() * 2 && !parseDigest(stated).empty();
    return write(record_.rules.keys.digest, BytesValues{(base64 ? digest.toBase64() : digest.toHex()).toStdString()});
  }

  Result<> writeImage(std::string bytes, QSize size) {
    RL_TRY(writeDigest(bytes));
    // Only a rotation may change the size that boxes in pixels are read against.
    if (record_.header->orientation != 1 || !boxesHangOnStatedSize()) RL_TRY(writeSize(size));
    FeatureValues values = record_.features().find(layout_[Role::Image])->values();
    std::get<BytesValues>(values).front() = std::move(bytes);
    return write(layout_[Role::Image], std::move(values));
  }

  Result<> reencode() {
    constexpr int kQuality = 95;
    RL_ASSIGN(const DecodedImage decoded, decodeImage(record_.imageBytes));
    const Turn turn(record_.header->orientation);
    // By way of straight alpha, which TensorFlow discards and does not blend.
    QImage pixels = decoded.pixels.convertToFormat(QImage::Format_ARGB32).convertToFormat(QImage::Format_RGB32);
    pixels = pixels.transformed(QTransform::fromScale(turn.flipsX ? -1 : 1, turn.flipsY ? -1 : 1));
    if (turn.transposes) pixels = pixels.transformed(QTransform().rotate(90)).transformed(QTransform::fromScale(-1, 1));
    const ImageFormat format = decoded.format == ImageFormat::Jpeg ? ImageFormat::Jpeg : ImageFormat::Png;
    RL_ASSIGN(std::string bytes, encodeImage(pixels, format, kQuality));
    if (format != decoded.format) RL_TRY(writeFormat(format));
    if (const FeatureView* channels = example_.find(layout_[Role::Channels]);
        channels && channels->kind() == FeatureKind::Int64)
      RL_TRY(write(layout_[Role::Channels], IntValues{3}));
    return writeImage(std::move(bytes), pixels.size());
  }

  Result<> turnKeypoints() {
    const auto sizeOfRole = [&](Role role) {
      const FeatureView* feature = record_.features().find(layout_[role]);
      return feature ? feature->size() : 0;
    };
    if (sizeOfRole(Role::InstanceMasks) + sizeOfRole(Role::ClassMask) > 0)
      return fail("its masks cannot be rotated with its boxes; rotate the pixels instead");
    if (sizeOfRole(Role::KeypointX) == 0 || sizeOfRole(Role::KeypointY) == 0) return {};
    FloatValues xs;
    FloatValues ys;
    record_.features().find(layout_[Role::KeypointX])->readFloats(xs);
    record_.features().find(layout_[Role::KeypointY])->readFloats(ys);
    if (xs.empty() || xs.size() != ys.size() || std::ranges::any_of(xs, [](float x) { return x > 2; }))
      return fail("its keypoints are not pairs of fractions, and cannot be rotated; rotate the pixels instead");
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const Box point = toStoredOrientation({xs[i], ys[i], xs[i], ys[i]}, record_.header->orientation).as<float>();
      std::tie(xs[i], ys[i]) = std::pair(point.xmin, point.ymin);
    }
    RL_TRY(write(layout_[Role::KeypointX], std::move(xs)));
    return write(layout_[Role::KeypointY], std::move(ys));
  }

  const CheckedRecord& record_;
  const Layout& layout_;
  const Example& example_;
  PendingChanges& pending_;
};

}  // namespace

Result<> fixImage(Fix fix, const CheckedRecord& record, PendingChanges& pending) {
  return ImageFixer(record, pending).fix(fix);
}

ExactBox toStoredOrientation(const ExactBox& upright, int orientation) {
  const Turn turn(orientation);
  ExactBox box = turn.transposes ? ExactBox{upright.ymin, upright.xmin, upright.ymax, upright.xmax} : upright;
  if (turn.flipsX) std::tie(box.xmin, box.xmax) = std::pair(1 - box.xmax, 1 - box.xmin);
  if (turn.flipsY) std::tie(box.ymin, box.ymax) = std::pair(1 - box.ymax, 1 - box.ymin);
  return box;
}

}  // namespace rl
