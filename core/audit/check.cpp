#include "core/audit/check.h"

#include "core/audit/checks.h"

namespace rl {
namespace {

std::vector<CheckInfo> makeRegistry() {
  using namespace checks;
  using enum Check;
  using Of = CheckInfo::Subject;
  constexpr Severity kError = Severity::Error;
  constexpr Severity kWarning = Severity::Warning;
  constexpr Severity kNote = Severity::Note;
  constexpr bool kQuick = false;
  constexpr bool kDecodes = true;
  // clang-format off: a row for each check reads better than a line for each field
  return {
    {RecordCorrupt, "record-corrupt", "Corrupt record", kError, "A bad checksum, with the bytes lost",
     Of::Record, kQuick, damagedRecord, fileNotices},
    {FileTruncated, "file-truncated", "Truncated file", kError, "A cut file or compressed stream",
     Of::Record, kQuick, nullptr, fileNotices},
    {FileUnreadable, "file-unreadable", "Unreadable file", kError, "A file that cannot be opened as a TFRecord",
     Of::Record, kQuick, nullptr, fileNotices},
    {RecordTooLarge, "record-too-large", "Record too large", kError, "A record of 2 GiB or more, which is not read",
     Of::Record, kQuick, oversizedRecord},
    {ShardMissing, "shard-missing", "Missing shard", kError, "A gap in a set of shards, or a count unlike TFDS's",
     Of::Record, kQuick, nullptr, fileNotices},
    {FileEmpty, "file-empty", "Empty file", kWarning, "A file with no records",
     Of::Record, kQuick, nullptr, fileNotices},
    {RecordUnparsable, "record-unparsable", "Unparsable record", kError,
     "No Example among Examples, or one that TensorFlow's parser rejects",
     Of::Record, kQuick, unparsableRecord},
    {FeatureType, "feature-type", "Wrong feature type", kError, "Another type than the trainer or the other records have",
     Of::Key, kQuick, nullptr, wrongTypes, wordWrongType},
    {FeatureMissing, "feature-missing", "Missing feature", kWarning, "Absent here, present in nearly all of its split",
     Of::Key, kQuick, nullptr, missingFeatures, wordMissingFeature},
    {ListsUneven, "lists-uneven", "Uneven object lists", kError, "Per-object lists of different lengths",
     Of::Record, kQuick, unevenLists},

    {BoxInPixels, "box-in-pixels", "Boxes in pixels", kError, "Half or more of the coordinates exceed 2, under keys read as fractions",
     Of::Record, kQuick, boxesInPixels},
    {BoxNotFinite, "box-not-finite", "Box not finite", kError, "NaN or infinity",
     Of::Object, kQuick, faultyBoxes},
    {BoxInverted, "box-inverted", "Inverted box", kError, "A minimum above its maximum",
     Of::Object, kQuick, faultyBoxes},
    {BoxEmpty, "box-empty", "Empty box", kError, "No area",
     Of::Object, kQuick, faultyBoxes},
    {BoxOutOfRange, "box-out-of-range", "Box outside the image", kError, "Outside the image by more than 1e-5",
     Of::Object, kQuick, faultyBoxes},
    {BoxTiny, "box-tiny", "Tiny box", kWarning, "A side under 2 px",
     Of::Object, kQuick, faultyBoxes},
    {BoxDuplicate, "box-duplicate", "Duplicate box", kWarning, "An IoU of 0.95 or more with a box of the same class",
     Of::Object, kQuick, overlappingBoxes},
    {BoxConflict, "box-conflict", "One box, two classes", kWarning, "The same, with a box of another class",
     Of::Object, kQuick, overlappingBoxes},
    {BoxOutlier, "box-outlier", "Unusual box", kNote, "A size or aspect far from that of its class",
     Of::Object, kQuick, nullptr, outlyingBoxes, wordOutlyingBox},
    {BoxesNone, "boxes-none", "No boxes", kWarning, "No objects",
     Of::Record, kQuick, noBoxes},
    {BoxesTooMany, "boxes-too-many", "Too many boxes", kError, "100 objects or more",
     Of::Record, kQuick, tooManyBoxes},

    {LabelMapInvalid, "label-map-invalid", "Invalid label map", kError, "What the trainer's loader would refuse or misread",
     Of::Record, kQuick, nullptr, invalidLabelMaps},
    {LabelZero, "label-zero", "Class id 0", kError, "A box with the id of the background",
     Of::Object, kQuick, faultyClasses},
    {LabelUnknown, "label-unknown", "Label not in label map", kError, "A text or id that the label map lacks",
     Of::Object, kQuick, faultyClasses},
    {LabelMismatch, "label-mismatch", "Text and id disagree", kError, "A text and an id that name different classes",
     Of::Object, kQuick, faultyClasses, oddPairings, wordOddPairing},
    {LabelSimilar, "label-similar", "Similar class names", kNote, "Names that differ in case, spacing, a plural or a slip",
     Of::Record, kQuick, nullptr, similarNames},
    {ClassRare, "class-rare", "Rare class", kNote, "Unused, missing from a split, or 50 times rarer than the largest",
     Of::Record, kQuick, nullptr, rareClasses},

    {SourceIdNotNumeric, "source-id-not-numeric", "Source id not a number", kError, "A source id that is no whole number",
     Of::Record, kQuick, textualSourceId},
    {SourceIdDuplicate, "source-id-duplicate", "Duplicate source id", kWarning, "The source id of an earlier record in its split",
     Of::OtherRecord, kQuick, nullptr, repeatedNames, wordRepeat},
    {FilenameDuplicate, "filename-duplicate", "Duplicate filename", kWarning, "The filename of an earlier record in its split",
     Of::OtherRecord, kQuick, nullptr, repeatedNames, wordRepeat},

    {ImageMissing, "image-missing", "Missing image", kError, "An empty or absent image, or an empty volume",
     Of::Record, kQuick, missingImage},
    {ImageUndecodable, "image-undecodable", "Undecodable image", kError, "An image or volume that TensorFlow 2.19 fails on, though it may be shown here",
     Of::Record, kDecodes, undecodableImage},
    {ImageTooLarge, "image-too-large", "Image too large", kWarning, "More than 2²⁸ pixels, which cannot be shown here",
     Of::Record, kQuick, oversizedImage},
    {ImageSizeMismatch, "image-size-mismatch", "Wrong image size", kError, "A stored width or height that is not the image's",
     Of::Record, kQuick, wrongImageSize},
    {ImageFormatMismatch, "image-format-mismatch", "Wrong image format", kWarning, "A stored format that is not the image's",
     Of::Record, kQuick, wrongImageFormat},
    {ImageExifRotated, "image-exif-rotated", "EXIF rotation", kWarning, "A rotation that labelling tools apply and TensorFlow does not",
     Of::Record, kQuick, rotatedImage},
    {ImageChannels, "image-channels", "Not RGB", kWarning, "CMYK, alpha, grey or 16 bits among RGB",
     Of::Record, kQuick, nullptr, oddChannels, wordOddChannels},
    {MaskMismatch, "mask-mismatch", "Faulty mask", kError, "A mask of another size than its image, or one that is cut short or no image",
     Of::Record, kQuick, faultyMasks},
    {HashMismatch, "hash-mismatch", "Wrong SHA-256", kWarning, "A stored digest, in hex or base64, that is not the image's",
     Of::Record, kDecodes, wrongDigest},
    {ImageDuplicate, "image-duplicate", "Duplicate image", kWarning, "The bytes of an earlier image or volume in its split",
     Of::OtherRecord, kDecodes, nullptr, repeatedImages, wordRepeat},
    {ImageNearDuplicate, "image-near-duplicate", "Near-duplicate image", kWarning, "The same picture, resized or recompressed",
     Of::OtherRecord, kDecodes, nullptr, repeatedImages, wordRepeat},
    {SplitLeak, "split-leak", "Also in another split", kWarning, "Either kind of duplicate, across splits",
     Of::OtherRecord, kDecodes, nullptr, leakedImages, wordRepeat},
    {ImageDark, "image-dark", "Dark image", kNote, "Hardly a bright pixel",
     Of::Record, kDecodes, darkImage},
    {ImageLight, "image-light", "Light image", kNote, "Hardly a dark pixel",
     Of::Record, kDecodes, lightImage},
    {ImageBlurry, "image-blurry", "Blurry image", kNote, "No sharp edge",
     Of::Record, kDecodes, blurryImage},
  };
  // clang-format on
}

}  // namespace

std::span<const CheckInfo> allChecks() {
  static const std::vector<CheckInfo> registry = makeRegistry();
  return registry;
}

const CheckInfo& infoOf(Check check) {
  return allChecks()[static_cast<std::size_t>(check)];
}

Result<Check> parseCheck(std::string_view name) {
  std::vector<std::string> names;
  for (const CheckInfo& each : allChecks()) {
    if (each.name == name) return each.check;
    names.emplace_back(each.name);
  }
  return fail("there is no check \"{}\"{}", printable(name), suggestion(name, names));
}

std::optional<std::size_t> Finding::object() const {
  const bool has = subject != kNoSubject && infoOf(check).subject == CheckInfo::Subject::Object;
  return has ? std::optional(subject) : std::nullopt;
}

std::optional<RecordId> Finding::related() const {
  return infoOf(check).subject == CheckInfo::Subject::OtherRecord ? std::optional(RecordId(subject)) : std::nullopt;
}

Severity Finding::severity() const {
  return infoOf(check).severity;
}

}  // namespace rl
