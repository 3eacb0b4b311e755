#include "core/audit/survey/survey.h"

namespace rl::checks {
namespace {

bool hasSoundHeader(const CheckedRecord& record) {
  return record.header && record.header->refusal.empty();
}

/// Why the trainer fails on an image that TensorFlow decodes; empty if it does not.
std::string_view trainersRefusal(const CheckedRecord& record) {
  constexpr int kShortestSide = 10;
  if (!hasSoundHeader(record)) return {};
  const bool isGif = record.header->format == ImageFormat::Gif;
  if (isGif && record.rules.feedsDetector())
    return "it is a GIF, which is decoded with an axis for frames, so training stops";
  if (record.rules.profile != Profile::Ultralytics) return {};
  if (isGif) return "it is a GIF, which the trainer discards with its labels";
  const bool isSmall = std::min(record.imageSize.width(), record.imageSize.height()) < kShortestSide;
  return isSmall ? "it has a side under 10 pixels, so the trainer discards it with its labels" : "";
}

/// What is wrong with the masks in one feature; empty if nothing is.
std::string maskTrouble(const FeatureView& masks, std::size_t count, QSize size, bool mustBeFiles) {
  const auto misfit = [&](const std::string& what) {
    return fmt::format("has {}, but the image is {} × {}; the trainer fails on their shapes", what, size.width(),
                       size.height());
  };
  if (masks.isNumeric()) {
    const auto pixels = static_cast<std::size_t>(size.width()) * static_cast<std::size_t>(size.height());
    if (masks.size() == 0 || masks.size() == pixels * count) return {};
    return misfit(fmt::format("{} for {}", countOf(masks.size(), "value"), countOf(count, "mask")));
  }
  std::vector<std::string_view> values;
  masks.readBytes(values);
  const auto isFile = [](std::string_view bytes) { return sniffImageFormat(bytes).has_value(); };
  if (!mustBeFiles && std::ranges::none_of(values, isFile)) return {};
  if (mustBeFiles && values.size() > count && count > 0)
    return fmt::format("has {} for {}", countOf(values.size(), "mask"), countOf(count, "box", "boxes"));
  for (const std::string_view bytes : values) {
    if (bytes.empty() && !mustBeFiles) continue;
    const auto header = readImageHeader(bytes);
    if (!header || !header->refusal.empty())
      return fmt::format("has a mask that TensorFlow cannot decode: {}", header          ? header->refusal
                                                                         : bytes.empty() ? "it is empty"
                                                                                         : "it is no image file");
    if (header->size != size)
      return misfit(fmt::format("a mask of {} × {}", header->size.width(), header->size.height()));
  }
  return {};
}

}  // namespace

static void missingImage(CheckedRecord& record) {
  if (!record.imageBytes.empty()) return;
  const bool ofVolume = picturesAreVolumes(record.layout);
  const std::string& key = record.layout[ofVolume ? Role::Volume : Role::Image];
  // A volume is only inferred to be one, so whether every record needs it is left to feature-missing.
  if (const FeatureView* image = record.features().find(key);
      !key.empty() && (image ? rawCount(*image) == 0 : !ofVolume)) {
    record.report("\"{}\" is {}, so decoding fails", printable(key), image ? "empty" : "absent");
  } else if (key.empty() && record.rules.imagesAreBeside) {
    const auto file = imageFolderOf(record.dataset, record.record()).find(record.text(record.layout[Role::ImagePath]));
    if (!file) record.report("{}", file.error().message());
  }
}
const CheckInfo kImageMissing{
    {"image-missing", "Missing image", Severity::Error, "An empty or absent image, or an empty volume"},
    {.onRecord = missingImage}};

static void undecodableImage(CheckedRecord& record) {
  if (const std::string_view refusal = trainersRefusal(record); !refusal.empty()) return record.report("{}", refusal);
  const bool isForPillow =
      record.header && (record.header->format == ImageFormat::WebP || record.header->format == ImageFormat::Tiff);
  if (isForPillow && record.rules.profile == Profile::Ultralytics) return;
  const bool plainly = record.rules.imagesAreEncoded && !record.imageBytes.empty() && !hasSoundHeader(record) &&
                       (record.rules.feedsDetector() || formatNamed(record.text(record.rules.keys.format)) != "raw");
  if (!plainly && record.image.state != ImageFacts::State::Undecodable) return;
  record.report([&] {
    const RecordContext context{record.record().example, record.layout, record.labelMaps(),
                                imageFolderOf(record.dataset, record.record())};
    const std::string why = whyUndecodable(context);
    return fmt::format("TensorFlow cannot decode the {}, and training stops: {}",
                       picturesAreVolumes(record.layout) ? "volume" : "image",
                       why.empty() ? "it is raw pixels, where an image file is expected" : why);
  });
}
const CheckInfo kImageUndecodable{
    {"image-undecodable", "Undecodable image", Severity::Error,
     "An image or volume that TensorFlow 2.19 or the trainer fails on, though it may be shown here"},
    {.onRecord = undecodableImage, .decodes = true}};

static void oversizedImage(CheckedRecord& record) {
  if (!hasSoundHeader(record)) return;
  const QSize size = record.header->size;
  const Result<> fits = checkImageSize(size.width(), size.height());
  if (fits) return;
  record.report("{}, so it cannot be shown; as RGB it takes {} of a trainer's memory", fits.error().message(),
                formatBytes(static_cast<std::uint64_t>(size.width()) * static_cast<std::uint64_t>(size.height()) * 3));
}
const CheckInfo kImageTooLarge{
    {"image-too-large", "Image too large", Severity::Warning, "More than 2²⁸ pixels, which cannot be shown here"},
    {.onRecord = oversizedImage}};

static void wrongImageSize(CheckedRecord& record) {
  if (!hasSoundHeader(record)) return;
  const QSize real = record.header->size;
  if (record.annotations().size == real) return;
  const auto statedOr = [&](Role role, int side) {
    const FeatureView* stated = record.features().find(record.layout[role]);
    return stated ? stated->firstNumber().value_or(side) : side;
  };
  const QSizeF stated(statedOr(Role::Width, real.width()), statedOr(Role::Height, real.height()));
  if (stated == real) return;
  if (stated.isEmpty()) {  // which nothing can have been divided by
    record.report("it states {:g} × {:g}, but the image is {} × {}; a reader that needs the size gets none",
                  stated.width(), stated.height(), real.width(), real.height());
    return record.soften(!record.rules.parsed.empty());
  }
  record.report("it states {:g} × {:g}, but the image is {} × {}; boxes divided by the stated size are misplaced",
                record.features().number(record.layout[Role::Width]),
                record.features().number(record.layout[Role::Height]), real.width(), real.height());
}
const CheckInfo kImageSizeMismatch{
    {"image-size-mismatch", "Wrong image size", Severity::Error, "A stored width or height that is not the image's"},
    {.onRecord = wrongImageSize}};

static void wrongImageFormat(CheckedRecord& record) {
  const std::string_view stated = hasSoundHeader(record) ? record.text(record.rules.keys.format) : "";
  if (stated.empty() || (stated == "jpeg" && record.header->format == ImageFormat::Jpeg)) return;
  const std::string_view real = kImageFormatNames[record.header->format];
  if (formatNamed(stated) == lowerAscii(real)) return;
  record.report("its format is stated as \"{}\", but the image is a {}; a reader that believes it fails",
                printable(stated, 40), real);
}
const CheckInfo kImageFormatMismatch{
    {"image-format-mismatch", "Wrong image format", Severity::Warning, "A stored format that is not the image's"},
    {.onRecord = wrongImageFormat}};

static void rotatedImage(CheckedRecord& record) {
  if (!hasSoundHeader(record) || record.header->orientation == 1) return;
  record.report([&] {
    constexpr std::array kTurns{"mirror it",     "turn it upside down",  "flip it", "transpose it", "turn it clockwise",
                                "transverse it", "turn it anticlockwise"};
    return fmt::format("its EXIF tag has viewers and labelling tools {}, but TensorFlow does not; the boxes may be off",
                       kTurns.at(static_cast<std::size_t>(record.header->orientation - 2)));
  });
}
const CheckInfo kImageExifRotated{{"image-exif-rotated", "EXIF rotation", Severity::Warning,
                                   "A rotation that labelling tools apply and TensorFlow does not"},
                                  {.onRecord = rotatedImage}};

static void faultyMasks(CheckedRecord& record) {
  if (record.imageSize.isEmpty() || record.imageSize.width() > 1e6 || record.imageSize.height() > 1e6) return;
  const QSize size = record.imageSize.toSize();
  for (const Role role : {Role::InstanceMasks, Role::ClassMask}) {
    const FeatureView* masks = record.features().find(record.layout[role]);
    if (!masks || (masks->isNumeric() && record.layout.frames)) continue;
    const std::string trouble =
        maskTrouble(*masks, role == Role::ClassMask ? 1 : record.objects().size(), size, record.rules.feedsDetector());
    if (trouble.empty()) continue;
    record.report("\"{}\" {}", printable(record.layout[role]), trouble);
    record.soften(!record.rules.reads(record.layout[role]));
  }
}
const CheckInfo kMaskMismatch{{"mask-mismatch", "Faulty mask", Severity::Error,
                               "A mask of another size than its image, or one that is cut short or no image"},
                              {.onRecord = faultyMasks}};

static void wrongDigest(CheckedRecord& record) {
  const std::string_view stated = record.image.digest != 0 ? record.text(record.rules.keys.digest) : "";
  if (stated.empty() || foldDigest(parseDigest(stated)) == record.image.digest) return;
  record.report([&] {
    return fmt::format("its SHA-256 is stated as {}, but the image's is {}…, so the image was changed afterwards",
                       printable(stated, 12),
                       QByteArray::fromStdString(sha256Of(record.imageBytes)).toHex().left(12).toStdString());
  });
}
const CheckInfo kHashMismatch{
    {"hash-mismatch", "Wrong SHA-256", Severity::Warning, "A stored digest, in hex or base64, that is not the image's"},
    {.onRecord = wrongDigest, .decodes = true}};

static void oddChannels(const DatasetSurvey& survey, SurveyResult& result) {
  std::int64_t lead = 0;
  for (const AuditSummary& file : survey.files) lead += file.plainRgb - file.otherPixels;
  if (lead <= 0) return;
  result.inChunk = [](const AuditChunk& chunk, SurveyResult& found) {
    chunk.forEachRow([&](std::size_t row) {
      if (isOddPixelKind(chunk.rows[row].pixels)) found.report(chunk.recordAt(row));
    });
  };
  result.word = [](const CheckedRecord& record, const Finding&) {
    if (!record.header || !isOddPixelKind(record.header->pixels)) return std::string();
    constexpr EnumNames<PixelKind, 6> kWhat{
        {"", "", "is grey", "has an alpha channel", "is CMYK", "has 16 bits to a channel"}};
    return fmt::format(
        "the image {} while most are plain RGB; a reader that does not ask for three 8-bit channels fails",
        kWhat[record.header->pixels]);
  };
}
const CheckInfo kImageChannels{
    {"image-channels", "Not RGB", Severity::Warning, "CMYK, alpha, grey or 16 bits among RGB"},
    {.onDataset = oddChannels}};

}  // namespace rl::checks
