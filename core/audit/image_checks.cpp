#include "core/audit/checks.h"

namespace rl::checks {
namespace {

bool hasSoundHeader(const CheckedRecord& record) {
  return record.header && record.header->refusal.empty();
}

bool isDecoded(const CheckedRecord& record) {
  return record.image.state == ImageFacts::State::Decoded;
}

/// What is wrong with the size of the masks in one feature; empty if nothing is.
std::string maskTrouble(const FeatureView& masks, std::size_t count, QSize size) {
  const auto pixels = static_cast<std::size_t>(size.width()) * static_cast<std::size_t>(size.height());
  if (masks.isNumeric()) {
    return masks.size() == 0 || masks.size() == pixels * count
               ? ""
               : fmt::format("has {} for {}", countOf(masks.size(), "value"), countOf(count, "mask"));
  }
  std::vector<std::string_view> values;
  masks.readBytes(values);
  for (const std::string_view bytes : values) {
    const auto header = readImageHeader(bytes);
    if (header && !header->size.isEmpty() && header->size != size)
      return fmt::format("has a mask of {} × {}", header->size.width(), header->size.height());
  }
  return {};
}

}  // namespace

void missingImage(CheckedRecord& record) {
  const std::string& key = record.layout[Role::Image];
  if (!record.imageBytes.empty()) return;
  if (const FeatureView* image = record.features().find(key); !key.empty() && (!image || rawCount(*image) == 0)) {
    record.report(
        [&] { return fmt::format("\"{}\" is {}, so decoding fails", printable(key), image ? "empty" : "absent"); });
  } else if (key.empty() && record.rules.imagesAreBeside) {
    const auto file =
        record.dataset.imageFolder(record.record().place.shard).find(record.text(record.layout[Role::ImagePath]));
    if (!file) record.report([&] { return file.error().message; });
  }
}

void undecodableImage(CheckedRecord& record) {
  const bool plainly = record.rules.imagesAreEncoded && !record.imageBytes.empty() && !hasSoundHeader(record) &&
                       record.text(record.rules.keys.format) != "raw";
  if (record.image.state != ImageFacts::State::Undecodable && (!plainly || isDecoded(record))) return;
  record.report([&] {
    const RecordContext context{record.record().example, record.layout, record.labelMaps(),
                                record.dataset.imageFolder(record.record().place.shard)};
    const std::string why = whyUndecodable(context);
    return "TensorFlow cannot decode the image, and training stops: " +
           (why.empty() ? "it is in no known format" : why);
  });
}

void wrongImageSize(CheckedRecord& record) {
  if (!hasSoundHeader(record)) return;
  const auto differs = [&](Role role, int real) {
    const FeatureView* stated = record.features().find(record.layout[role]);
    return stated && stated->firstNumber().value_or(real) != real;
  };
  const QSize real = record.header->size;
  if (record.annotations().size == real ||
      (!differs(Role::Width, real.width()) && !differs(Role::Height, real.height())))
    return;
  record.report([&] {
    return fmt::format(
        "it states {:g} × {:g}, but the image is {} × {}; boxes divided by the stated size are misplaced",
        record.features().number(record.layout[Role::Width]), record.features().number(record.layout[Role::Height]),
        real.width(), real.height());
  });
}

void wrongImageFormat(CheckedRecord& record) {
  const std::string_view stated = hasSoundHeader(record) ? record.text(record.rules.keys.format) : "";
  if (stated.empty() || (stated == "jpeg" && record.header->format == ImageFormat::Jpeg)) return;
  const std::string name = lowerAscii(trimmed(stated.substr(stated.find_last_of("./") + 1)));
  const std::string_view real = kImageFormatNames[record.header->format];
  if ((name == "jpg" ? "jpeg" : name) == lowerAscii(real)) return;
  record.report([&] {
    return fmt::format("its format is stated as \"{}\", but the image is a {}; a reader that believes it fails",
                       printable(stated, 40), real);
  });
}

void rotatedImage(CheckedRecord& record) {
  if (!hasSoundHeader(record) || record.header->orientation == 1) return;
  record.report([&] {
    constexpr std::array kTurns{"mirror it",     "turn it upside down",  "flip it", "transpose it", "turn it clockwise",
                                "transverse it", "turn it anticlockwise"};
    return fmt::format("its EXIF tag has viewers and labelling tools {}, but TensorFlow does not; the boxes may be off",
                       kTurns.at(static_cast<std::size_t>(record.header->orientation - 2)));
  });
}

void wrongMaskSize(CheckedRecord& record) {
  if (record.imageSize.isEmpty() || record.imageSize.width() > 1e6 || record.imageSize.height() > 1e6) return;
  const QSize size = record.imageSize.toSize();
  for (const Role role : {Role::InstanceMasks, Role::ClassMask}) {
    const FeatureView* masks = record.features().find(record.layout[role]);
    if (!masks || (masks->isNumeric() && record.layout.frames)) continue;
    const std::string trouble = maskTrouble(*masks, role == Role::ClassMask ? 1 : record.objects().size(), size);
    if (trouble.empty()) continue;
    record.report([&] {
      return fmt::format("\"{}\" {}, but the image is {} × {}; the trainer fails on their shapes",
                         printable(record.layout[role]), trouble, size.width(), size.height());
    });
  }
}

void wrongDigest(CheckedRecord& record) {
  const std::string_view stated = record.image.digest != 0 ? record.text(record.rules.keys.digest) : "";
  if (stated.empty() || foldDigest(parseDigest(stated)) == record.image.digest) return;
  record.report([&] {
    return fmt::format("its SHA-256 is stated as {}, but the image's is {}…, so the image was changed afterwards",
                       printable(stated, 12),
                       QByteArray::fromStdString(sha256Of(record.imageBytes)).toHex().left(12).toStdString());
  });
}

void darkImage(CheckedRecord& record) {
  const int level = record.image.appearance.highlights;
  if (!isDecoded(record) || level >= record.rules.thresholds().darkLevel) return;
  record.report([&] {
    return fmt::format("99% of its pixels are no brighter than {} of 255; there may be little to learn", level);
  });
}

void lightImage(CheckedRecord& record) {
  const int level = record.image.appearance.shadows;
  if (!isDecoded(record) || level <= record.rules.thresholds().lightLevel) return;
  record.report([&] {
    return fmt::format("99% of its pixels are no darker than {} of 255; there may be little to learn", level);
  });
}

void blurryImage(CheckedRecord& record) {
  const Appearance& appearance = record.image.appearance;
  if (!isDecoded(record) || !record.image.detailed || appearance.isFlat() ||
      appearance.sharpness >= record.rules.thresholds().blurryEdges)
    return;
  record.report([&] {
    return fmt::format("its sharpest edges reach only {}% of its contrast; there may be little to learn",
                       appearance.sharpness);
  });
}

void oddChannels(const DatasetSurvey& survey, SurveyResult& result) {
  const auto isOdd = [](const AuditChunk& chunk, std::size_t row) { return chunk.rows[row].pixels > PixelKind::Rgb; };
  std::int64_t lead = 0;
  survey.forEachRow([&](const AuditChunk& chunk, std::size_t row) {
    lead += int{chunk.rows[row].pixels == PixelKind::Rgb} - int{isOdd(chunk, row)};
  });
  if (lead <= 0) return;
  survey.forEachRow([&](const AuditChunk& chunk, std::size_t row) {
    if (isOdd(chunk, row)) result.report(chunk.recordAt(row));
  });
}

std::string wordOddChannels(const CheckedRecord& record, const Finding& /*finding*/, const Norms& /*norms*/) {
  if (!record.header || record.header->pixels <= PixelKind::Rgb) return {};
  constexpr EnumNames<PixelKind, 6> kWhat{
      {"", "", "is grey", "has an alpha channel", "is CMYK", "has 16 bits to a channel"}};
  return fmt::format("the image {} while most are plain RGB; a reader that does not ask for three 8-bit channels fails",
                     kWhat[record.header->pixels]);
}

}  // namespace rl::checks
