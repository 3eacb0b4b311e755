#include <QTransform>

#include "core/edit/fixes/fix.h"
#include "core/image/codec.h"
#include "core/image/mask.h"
#include "core/image/turn.h"

namespace rl {
namespace {

/// Changes the image of one record, and the features that describe it. All but recomputeDigest() and unwrap() need its
/// header.
class ImageFixer {
 public:
  explicit ImageFixer(const FixApplying& fix) : fix_(fix), layout_(fix.layout), example_(fix.record.example) {}

  bool hasHeader() const { return header_.has_value(); }

  Result<> recomputeDigest() { return writeDigest(image_); }
  Result<> correctFormat() { return writeFormat(header_->format); }
  Result<> clearTag() { return writeImage(withoutOrientation(image_), header_->size); }
  Result<> rotatePixels() { return reencode(); }

  Result<> unwrap() {
    if (header_ || image_.empty()) return {};
    std::string file = unwrapImage(image_).file;
    if (file.empty() && fix_.check == Check::ImageAsPixels) {
      RL_ASSIGN(const DecodedImage raw,
                decodeRawPixels(*features_.find(layout_[Role::Image]), rawShapeOf(features_, layout_)));
      RL_ASSIGN(file, encodeImage(raw.pixels, ImageFormat::Png));
      RL_TRY(writeFormat(ImageFormat::Png));
    }
    if (file.empty()) return fail("no image file can be got from it");
    return replaceImage(std::move(file));
  }

  Result<> takeImageSize() {
    if (fix_.spots.byStatedSize)
      return fail("its boxes are in pixels, and the size that it states may be the one that they were drawn on");
    return writeSize(header_->size);
  }

  Result<> reencodeUpright() {
    return header_->orientation == 1 ? reencode() : fail("re-encoding would lose its EXIF rotation; settle that first");
  }

  Result<> rotateBoxes() {
    const std::vector<Object> upright = fix_.annotations().objects;
    RL_TRY(turnKeypoints());
    RL_TRY(clearTag());
    fix_.applier.pending.commit(fix_.record);  // boxes in pixels are written against the corrected size
    RL_TRY(
        moveBoxes(fix_, upright, [&](const ExactBox& box) { return toStoredOrientation(box, header_->orientation); }));
    return {};
  }

 private:
  /// Only what the record has already: a fix adds no feature.
  Result<> write(const std::string& key, FeatureValues values) {
    if (example_.findList(key))
      return fail("\"{}\" has a value for each frame, which this fix cannot do", printable(key));
    if (!key.empty() && example_.find(key)) fix_.applier.pending.set(key, std::nullopt, std::move(values));
    return {};
  }

  Result<> writeSize(QSize size) {
    for (const auto& [role, side] : {std::pair(Role::Width, size.width()), {Role::Height, size.height()}}) {
      const FeatureView* stated = features_.find(layout_[role]);
      if (!stated || !stated->isNumeric()) continue;
      FeatureValues values = stated->values();
      putNumber(values, 0, side);
      RL_TRY(write(layout_[role], std::move(values)));
    }
    return {};
  }

  Result<> writeFormat(ImageFormat format) {
    return write(keys_.format, BytesValues{lowerAscii(kImageFormatNames[format])});
  }

  Result<> writeDigest(std::string_view image) {
    const std::string_view stated = textOf(features_, keys_.digest);
    if (stated.empty()) return {};
    const QByteArray digest = QByteArray::fromStdString(sha256Of(image));
    const bool base64 = std::ssize(stated) < digest.size() * 2 && !parseDigest(stated).empty();
    return write(keys_.digest, BytesValues{(base64 ? digest.toBase64() : digest.toHex()).toStdString()});
  }

  Result<> writeImage(std::string bytes, QSize size) {
    // Only a rotation may change the size that boxes in pixels are read against.
    if (header_->orientation != 1 || !fix_.spots.byStatedSize) RL_TRY(writeSize(size));
    return replaceImage(std::move(bytes));
  }

  Result<> replaceImage(std::string bytes) {
    RL_TRY(writeDigest(bytes));
    FeatureValues values = features_.find(layout_[Role::Image])->values();
    std::get<BytesValues>(values).front() = std::move(bytes);
    return write(layout_[Role::Image], std::move(values));
  }

  Result<> reencode() {
    constexpr int kQuality = 95;
    RL_ASSIGN(const DecodedImage decoded, decodeImage(image_));
    const Turn turn(header_->orientation);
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
    const auto sizeOfRole = [&](Role role) { return sizeOfList(features_, layout_[role]); };
    if (sizeOfRole(Role::InstanceMasks) + sizeOfRole(Role::ClassMask) > 0)
      return fail("its masks cannot be rotated with its boxes; rotate the pixels instead");
    if (sizeOfRole(Role::KeypointX) == 0 || sizeOfRole(Role::KeypointY) == 0) return {};
    FloatValues xs;
    FloatValues ys;
    features_.find(layout_[Role::KeypointX])->readFloats(xs);
    features_.find(layout_[Role::KeypointY])->readFloats(ys);
    if (xs.empty() || xs.size() != ys.size() || std::ranges::any_of(xs, [](float x) { return x > 2; }))
      return fail("its keypoints are not pairs of fractions, and cannot be rotated; rotate the pixels instead");
    for (std::size_t i = 0; i < xs.size(); ++i) {
      const Box point = toStoredOrientation({xs[i], ys[i], xs[i], ys[i]}, header_->orientation).as<float>();
      std::tie(xs[i], ys[i]) = std::pair(point.xmin, point.ymin);
    }
    RL_TRY(write(layout_[Role::KeypointX], std::move(xs)));
    return write(layout_[Role::KeypointY], std::move(ys));
  }

  const FixApplying& fix_;
  const Layout& layout_;
  const Example& example_;
  FrameFeatures features_ = frameOf(example_, layout_, 0);
  CompanionKeys keys_{layout_};
  std::string_view image_ = textOf(features_, layout_[Role::Image]);
  std::optional<ImageHeader> header_ = readImageHeader(image_);
};

template <Result<> (ImageFixer::*Mend)()>
Result<bool> mendImage(const FixApplying& fix) {
  ImageFixer fixer(fix);
  const bool needsHeader = Mend != &ImageFixer::recomputeDigest && Mend != &ImageFixer::unwrap;
  if (!fixer.hasHeader() && needsHeader) return fail("it holds no image file");
  return (fixer.*Mend)().map([] { return true; });
}

Located atImage(const FixLocating& at) {
  const CheckedRecord& record = at.record;
  const bool inPixels = record.inPixels || (record.layout.boxUnits == BoxUnits::Pixels && !record.objects().empty());
  return FixSpots{.byStatedSize = inPixels && !record.annotations().size.isEmpty()};
}

/// Otherwise its finding stays, for someone to look at the boxes.
Located atImageOfCertainSize(const FixLocating& at) {
  if (at.check == Check::SizeSwapped) return FixSpots();
  return at.sizeIsInDoubt ? Located(std::nullopt) : atImage(at);
}

Result<bool> writeClassIntoMask(const FixApplying& fix) {
  const std::string& key = fix.layout[Role::ClassMask];
  const FeatureView* stored = fix.record.example.find(key);
  const auto header = readImageHeader(stored ? stored->firstBytes().value_or("") : "");
  if (!header || header->format != ImageFormat::Png || stored->size() != 1)
    return fail("its class mask is not one PNG file");
  RL_TRY(checkImageSize(header->size.width(), header->size.height()));
  RL_ASSIGN(QImage mask, decodeMask(*stored, 0, 1, header->size, header->size));
  std::replace(mask.bits(), mask.bits() + mask.sizeInBytes(), uchar{MaskSample::kVoid},
               static_cast<uchar>(fix.undoing.number));
  RL_ASSIGN(std::string file, encodeMaskPng(mask));
  fix.applier.pending.set(key, std::nullopt, BytesValues{std::move(file)});
  return true;
}

}  // namespace

const FixInfo fixes::kUnwrap{
    .name = "unwrap",
    .title = "Store the image files",
    .mends = {{Check::ImageAsText, Usual}, {Check::ImageWrapped, Usual}, {Check::ImageAsPixels, Usual}},
    .wholeDataset = true,
    .slow = true,
    .apply = mendImage<&ImageFixer::unwrap>};

const FixInfo fixes::kWriteClass{.name = "write-class",
                                 .title = "Write the class id",
                                 .mends = {{Check::MaskValues, Usual}},
                                 .wholeDataset = true,
                                 .slow = true,
                                 .apply = writeClassIntoMask};

const FixInfo fixes::kReencode{.name = "re-encode",
                               .title = "Re-encode",
                               .mends = {{Check::ImageUndecodable, Other}, {Check::ImageChannels, Usual}},
                               .slow = true,
                               .locate = atImage,
                               .apply = mendImage<&ImageFixer::reencodeUpright>};

const FixInfo fixes::kTakeImageSize{.name = "take-image-size",
                                    .title = "Take the image's size",
                                    .mends = {{Check::ImageSizeMismatch, Safe}, {Check::SizeSwapped, Usual}},
                                    .locate = atImageOfCertainSize,
                                    .apply = mendImage<&ImageFixer::takeImageSize>};

const FixInfo fixes::kCorrectFormat{.name = "correct-format",
                                    .title = "Correct the format",
                                    .mends = {{Check::ImageFormatMismatch, Safe}},
                                    .apply = mendImage<&ImageFixer::correctFormat>};

const FixInfo fixes::kRotatePixels{.name = "rotate-pixels",
                                   .title = "Rotate the pixels",
                                   .mends = {{Check::ImageExifRotated, Other}},
                                   .slow = true,
                                   .locate = atImage,
                                   .apply = mendImage<&ImageFixer::rotatePixels>};

const FixInfo fixes::kRotateBoxes{.name = "rotate-boxes",
                                  .title = "Rotate the boxes",
                                  .mends = {{Check::ImageExifRotated, Other}},
                                  .locate = atImage,
                                  .apply = mendImage<&ImageFixer::rotateBoxes>};

const FixInfo fixes::kClearTag{.name = "clear-tag",
                               .title = "Clear the tag",
                               .mends = {{Check::ImageExifRotated, Other}},
                               .locate = atImage,
                               .apply = mendImage<&ImageFixer::clearTag>};

const FixInfo fixes::kRecompute{.name = "recompute",
                                .title = "Recompute",
                                .mends = {{Check::HashMismatch, Safe}},
                                .apply = mendImage<&ImageFixer::recomputeDigest>};

}  // namespace rl
