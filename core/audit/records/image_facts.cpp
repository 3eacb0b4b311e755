#include "core/audit/records/image_facts.h"

#include <cstring>

#include <QCryptographicHash>

#include "core/example/compare.h"
#include "core/image/codec.h"
#include "core/image/header.h"
#include "core/image/jpeg.h"
#include "core/tensor/features/feature_tensor.h"

namespace rl {
namespace {

constexpr qsizetype kDigestBytes = 32;
constexpr int kLeastDetailedSide = 96;

std::uint64_t mixed(std::uint64_t hash, std::uint64_t more) {
  return (std::rotl(hash, 23) ^ more) * 0x9e3779b97f4a7c15;
}

/// The picture's own bytes: the first value of a bytes feature, or the whole list of a volume or of numbers.
std::string_view storedImage(const FrameFeatures& features, const Layout& layout) {
  if (picturesAreVolumes(layout)) {
    const FeatureView* volume = features.find(layout[Role::Volume]);
    return volume && rawCount(*volume) > 0 ? volume->encodedList() : "";
  }
  const FeatureView* image = features.find(layout[Role::Image]);
  return !image ? "" : image->isNumeric() ? image->encodedList() : image->firstBytes().value_or("");
}

/// Bytes that still lie in the source are known by their place, which spares reading them.
std::uint32_t stampOf(const Record& record, const AuditRules& rules) {
  const Layout& layout = rules.layout;
  const std::string_view source = record.stored.payload;
  const FrameFeatures first = frameOf(record.example, layout, 0);
  std::uint64_t stamp = first.find(rules.keys.digest) ? 1 : 2;
  for (std::size_t frame = 0; frame < frameCount(record.example, layout); ++frame) {
    const std::string_view bytes = storedImage(frameOf(record.example, layout, frame), layout);
    const auto place = reinterpret_cast<std::uintptr_t>(bytes.data()) - reinterpret_cast<std::uintptr_t>(source.data());
    stamp = mixed(mixed(stamp, bytes.size()), place < source.size() ? place : hashOfBytes(bytes));
  }
  if (picturesAreVolumes(layout)) {
    for (const std::string& key : layout.tensorFormat(layout[Role::Volume]).shapeKeys) {
      if (const FeatureView* sizes = first.find(key)) stamp = mixed(stamp, hashOfBytes(sizes->encodedList()));
    }
  } else if (!rules.imagesAreEncoded) {
    const RawShape shape = rawShapeOf(first, layout);
    for (const std::int64_t side : {shape.height, shape.width, shape.channels})
      stamp = mixed(stamp, static_cast<std::uint64_t>(side));
    if (const FeatureView* path = first.find(layout[Role::ImagePath]))
      stamp = mixed(stamp, hashOfBytes(path->encodedList()));
  }
  return static_cast<std::uint32_t>(stamp >> 32);
}

/// A volume that does not fit a shape which was only guessed may be sound.
Result<> checkVolume(const Example& example, const Layout& layout) {
  const TensorFormat format = layout.tensorFormat(layout[Role::Volume]);
  if (format.guessed && format.shapeKeys.empty()) return {};
  RL_TRY(readTensor({example}, format));
  return {};
}

}  // namespace

Result<DecodedImage> decodeAsTrainer(const RecordContext& record, std::size_t frame, int minSide) {
  const std::string_view bytes = storedImage(frameOf(record.example, record.layout, frame), record.layout);
  const auto header = readImageHeader(bytes);
  if (header && header->refusal.empty()) {
    if (!checkImageSize(header->size.width(), header->size.height())) {
      if (header->format == ImageFormat::Jpeg) RL_TRY(checkJpegData(bytes));
      if (header->format == ImageFormat::Png) RL_TRY(checkPngData(bytes));
      return DecodedImage();
    }
    RL_ASSIGN(DecodedImage image, decodeImage(bytes, minSide));
    if (!image.refusal.empty()) return fail("{}", image.refusal);
    return image;
  }
  Picture picture = loadPicture(record, {}, {minSide, frame});
  // Raw pixels can begin like an image file by chance.
  if (header && (!picture.problem.empty() || picture.image.format != ImageFormat::Raw))
    return fail("it is a {}, and {}", kImageFormatNames[header->format], header->refusal);
  if (!picture.problem.empty()) return fail("{}", picture.problem);
  if (!picture.image.refusal.empty()) return fail("{}", picture.image.refusal);
  return std::move(picture.image);
}

ImageFacts readImageFacts(const Record& record, const RecordSource& source, const AuditRules& rules,
                          const ImageFacts& earlier) {
  ImageFacts facts{.stamp = stampOf(record, rules), .state = ImageFacts::State::Absent};
  if (earlier.state != ImageFacts::State::Unread && earlier.stamp == facts.stamp) return earlier;
  const Layout& layout = rules.layout;
  const FrameFeatures first = frameOf(record.example, layout, 0);
  const bool inside = !storedImage(first, layout).empty();
  if (picturesAreVolumes(layout)) {
    if (!inside) return facts;
    facts.hash = hashOfBytes(storedImage(first, layout));
    facts.state = checkVolume(record.example, layout) ? ImageFacts::State::Hashed : ImageFacts::State::Undecodable;
    return facts;
  }
  const RecordContext context = source.contextOf(record);
  if (!inside && !(rules.imagesAreBeside && context.imageFolder.find(textOf(first, layout[Role::ImagePath]))))
    return facts;
  if (inside && rules.imagesAreEncoded && first.find(layout[Role::Image])->isNumeric()) return facts;  // feature-type

  if (inside && first.find(rules.keys.digest)) facts.digest = foldDigest(sha256Of(storedImage(first, layout)));
  for (std::size_t frame = 0; frame < frameCount(record.example, layout); ++frame) {
    const Result<DecodedImage> image = decodeAsTrainer(context, frame, kAppearanceSide);
    if (!image) {
      facts.state = ImageFacts::State::Undecodable;
      return facts;
    }
    const QImage& pixels = image->pixels;
    const std::string_view bytes = inside ? storedImage(frameOf(record.example, layout, frame), layout)
                                          : std::string_view(reinterpret_cast<const char*>(pixels.constBits()),
                                                             static_cast<std::size_t>(pixels.sizeInBytes()));
    facts.hash = mixed(facts.hash, hashOfBytes(bytes));
    if (frame > 0) continue;
    facts.state = ImageFacts::State::Hashed;
    if (pixels.isNull()) continue;
    facts.appearance = measureAppearance(*image);
    facts.detailed = std::min(image->fullSize.width(), image->fullSize.height()) >= kLeastDetailedSide;
    facts.state = ImageFacts::State::Decoded;
  }
  return facts;
}

std::string whyUndecodable(const RecordContext& record) {
  if (picturesAreVolumes(record.layout)) {
    const Result<> checked = checkVolume(record.example, record.layout);
    return checked ? "" : checked.error().message();
  }
  const std::size_t frames = frameCount(record.example, record.layout);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    if (const auto image = decodeAsTrainer(record, frame, kAppearanceSide); !image)
      return frames > 1 ? fmt::format("in frame {}, {}", frame + 1, image.error().message()) : image.error().message();
  }
  return {};
}

std::uint64_t hashOfImage(const Example& example, const Layout& layout) {
  const FrameFeatures features = frameOf(example, layout, 0);
  const std::string_view inside = storedImage(features, layout);
  const std::string_view image = inside.empty() ? textOf(features, layout[Role::ImagePath]) : inside;
  return image.empty() ? 0 : hashOfBytes(image);
}

std::string sha256Of(std::string_view bytes) {
  return QCryptographicHash::hash(QByteArrayView(bytes.data(), std::ssize(bytes)), QCryptographicHash::Sha256)
      .toStdString();
}

std::string parseDigest(std::string_view text) {
  text = trimmed(text);
  if (text.size() > 2 * kDigestBytes) return {};
  QByteArray digest(text.data(), std::ssize(text));
  digest = digest.size() == 2 * kDigestBytes ? QByteArray::fromHex(digest)
                                             : QByteArray::fromBase64(digest.replace('-', '+').replace('_', '/'));
  return digest.size() == kDigestBytes ? digest.toStdString() : "";
}

std::uint32_t foldDigest(std::string_view digest) {
  std::uint32_t folded = 0;
  for (std::size_t at = 0; at + sizeof(folded) <= digest.size(); at += sizeof(folded)) {
    std::uint32_t word = 0;
    std::memcpy(&word, &digest[at], sizeof(word));
    folded = std::rotl(folded, 5) ^ word;
  }
  return folded;
}

}  // namespace rl
