#include "core/audit/check.h"

#include "core/audit/checks.h"

namespace rl {
namespace {

std::vector<CheckInfo> makeRegistry() {
  using namespace checks;
  using enum Check;
  using enum Fix;
  using enum CheckInfo::FirstFix;
  using Of = CheckInfo::Subject;
  constexpr Severity kError = Severity::Error;
  constexpr Severity kWarning = Severity::Warning;
  constexpr Severity kNote = Severity::Note;
  constexpr bool kQuick = false;
  constexpr bool kDecodes = true;
  // clang-format off: a row for each check reads better than a line for each field
  return {
    {RecordCorrupt, "record-corrupt", "Corrupt record", kError, "A bad checksum, with the bytes lost",
     {}, Usual, Of::Record, kQuick, damagedRecord, fileNotices},
    {FileTruncated, "file-truncated", "Truncated file", kError, "A cut file or compressed stream",
     {}, Usual, Of::Record, kQuick, nullptr, fileNotices},
    {FileUnreadable, "file-unreadable", "Unreadable file", kError, "A file that cannot be opened as a TFRecord",
     {}, Usual, Of::Record, kQuick, nullptr, fileNotices},
    {RecordTooLarge, "record-too-large", "Record too large", kError, "A record of 2 GiB or more, which is not read",
     {}, Usual, Of::Record, kQuick, oversizedRecord},
    {ShardMissing, "shard-missing", "Missing shard", kError, "A gap in a set of shards, or a count unlike TFDS's",
     {}, Usual, Of::Record, kQuick, nullptr, fileNotices},
    {FileEmpty, "file-empty", "Empty file", kWarning, "A file with no records",
     {}, Usual, Of::Record, kQuick, nullptr, fileNotices},
    {RecordUnparsable, "record-unparsable", "Unparsable record", kError,
     "No Example among Examples, or one that TensorFlow's parser rejects",
     {Drop}, Usual, Of::Record, kQuick, unparsableRecord},
    {FeatureType, "feature-type", "Wrong feature type", kError, "Another type than the trainer or the other records have",
     {Cast}, GuessesNothing, Of::Key, kQuick, nullptr, wrongTypes, wordWrongType},
    {FeatureMissing, "feature-missing", "Missing feature", kWarning, "Absent here, present in nearly all of its split",
     {}, Usual, Of::Key, kQuick, nullptr, missingFeatures, wordMissingFeature},
    {ListsUneven, "lists-uneven", "Uneven object lists", kError, "Per-object lists of different lengths",
     {Drop}, Usual, Of::Record, kQuick, unevenLists},

    {BoxInPixels, "box-in-pixels", "Boxes in pixels", kError, "Half or more of the coordinates exceed 2, under keys read as fractions",
     {Divide}, GuessesNothing, Of::Record, kQuick, boxesInPixels},
    {BoxNotFinite, "box-not-finite", "Box not finite", kError, "NaN or infinity",
     {DropObject}, Usual, Of::Object, kQuick, faultyBoxes},
    {BoxInverted, "box-inverted", "Inverted box", kError, "A minimum above its maximum",
     {Swap, FromXywh, FromCentres, DropObject}, Usual, Of::Object, kQuick, faultyBoxes},
    {BoxEmpty, "box-empty", "Empty box", kError, "No area",
     {DropObject}, Usual, Of::Object, kQuick, faultyBoxes},
    {BoxOutOfRange, "box-out-of-range", "Box outside the image", kError, "Outside the image by more than 1e-5",
     {Clip, ClipFurther, ExchangeSides, DropObject}, GuessesNothing, Of::Object, kQuick, faultyBoxes},
    {BoxTiny, "box-tiny", "Tiny box", kWarning, "A side under 2 px",
     {DropObject}, Usual, Of::Object, kQuick, faultyBoxes},
    {BoxDuplicate, "box-duplicate", "Duplicate box", kWarning, "An IoU of 0.95 or more with a box of the same class",
     {KeepOne, DropObject}, GuessesNothing, Of::Object, kQuick, overlappingBoxes},
    {BoxConflict, "box-conflict", "One box, two classes", kWarning, "The same, with a box of another class",
     {}, Usual, Of::Object, kQuick, overlappingBoxes},
    {BoxOutlier, "box-outlier", "Unusual box", kNote, "A size or aspect far from that of its class",
     {}, Usual, Of::Object, kQuick, nullptr, outlyingBoxes, wordOutlyingBox},
    {BoxesNone, "boxes-none", "No boxes", kWarning, "No objects",
     {Drop}, Usual, Of::Record, kQuick, noBoxes},
    {BoxesTooMany, "boxes-too-many", "Too many boxes", kError, "100 objects or more",
     {}, Usual, Of::Record, kQuick, tooManyBoxes},

    {LabelMapInvalid, "label-map-invalid", "Invalid label map", kError, "What the trainer's loader would refuse or misread",
     {WriteMap}, GuessesNothing, Of::Record, kQuick, nullptr, invalidLabelMaps},
    {LabelZero, "label-zero", "Class id 0", kError, "A box with the id of the background",
     {FollowText, ShiftIds, DropObject}, GuessesNothing, Of::Object, kQuick, faultyClasses},
    {LabelUnknown, "label-unknown", "Label not in label map", kError, "A text or id that the label map lacks",
     {MatchName, AddToMap, DropObject}, GuessesNothing, Of::Object, kQuick, faultyClasses},
    {LabelMismatch, "label-mismatch", "Text and id disagree", kError, "A text and an id that name different classes",
     {FollowText, FollowId, DropObject}, MustBeChosen, Of::Object, kQuick, faultyClasses, oddPairings, wordOddPairing},
    {LabelSimilar, "label-similar", "Similar class names", kNote, "Names that differ in case, spacing, a plural or a slip",
     {Merge}, Usual, Of::Record, kQuick, nullptr, similarNames},
    {ClassRare, "class-rare", "Rare class", kNote, "Unused, missing from a split, or 50 times rarer than the largest",
     {}, Usual, Of::Record, kQuick, nullptr, rareClasses},

    {SourceIdNotNumeric, "source-id-not-numeric", "Source id not a number", kError, "A source id that is no whole number",
     {Renumber}, Usual, Of::Record, kQuick, textualSourceId},
    {SourceIdDuplicate, "source-id-duplicate", "Duplicate source id", kWarning, "The source id of an earlier record in its split",
     {Renumber}, Usual, Of::OtherRecord, kQuick, nullptr, repeatedNames, wordRepeat},
    {FilenameDuplicate, "filename-duplicate", "Duplicate filename", kWarning, "The filename of an earlier record in its split",
     {AddSuffix}, Usual, Of::OtherRecord, kQuick, nullptr, repeatedNames, wordRepeat},

    {ImageMissing, "image-missing", "Missing image", kError, "An empty or absent image, or an empty volume",
     {Drop}, Usual, Of::Record, kQuick, missingImage},
    {ImageUndecodable, "image-undecodable", "Undecodable image", kError, "An image or volume that TensorFlow 2.19 fails on, though it may be shown here",
     {Drop, Reencode}, Usual, Of::Record, kDecodes, undecodableImage},
    {ImageTooLarge, "image-too-large", "Image too large", kWarning, "More than 2²⁸ pixels, which cannot be shown here",
     {Drop}, Usual, Of::Record, kQuick, oversizedImage},
    {ImageSizeMismatch, "image-size-mismatch", "Wrong image size", kError, "A stored width or height that is not the image's",
     {TakeImageSize}, GuessesNothing, Of::Record, kQuick, wrongImageSize},
    {ImageFormatMismatch, "image-format-mismatch", "Wrong image format", kWarning, "A stored format that is not the image's",
     {CorrectFormat}, GuessesNothing, Of::Record, kQuick, wrongImageFormat},
    {ImageExifRotated, "image-exif-rotated", "EXIF rotation", kWarning, "A rotation that labelling tools apply and TensorFlow does not",
     {RotatePixels, RotateBoxes, ClearTag}, MustBeChosen, Of::Record, kQuick, rotatedImage},
    {ImageChannels, "image-channels", "Not RGB", kWarning, "CMYK, alpha, grey or 16 bits among RGB",
     {Reencode}, Usual, Of::Record, kQuick, nullptr, oddChannels, wordOddChannels},
    {MaskMismatch, "mask-mismatch", "Faulty mask", kError, "A mask of another size than its image, or one that is cut short or no image",
     {}, Usual, Of::Record, kQuick, faultyMasks},
    {HashMismatch, "hash-mismatch", "Wrong SHA-256", kWarning, "A stored digest, in hex or base64, that is not the image's",
     {Recompute}, GuessesNothing, Of::Record, kDecodes, wrongDigest},
    {ImageDuplicate, "image-duplicate", "Duplicate image", kWarning, "The bytes of an earlier image or volume in its split",
     {KeepOne}, Usual, Of::OtherRecord, kDecodes, nullptr, repeatedImages, wordRepeat},
    {ImageNearDuplicate, "image-near-duplicate", "Near-duplicate image", kWarning, "The same picture, resized or recompressed",
     {KeepOne}, Usual, Of::OtherRecord, kDecodes, nullptr, repeatedImages, wordRepeat},
    {SplitLeak, "split-leak", "Also in another split", kWarning, "Either kind of duplicate, across splits",
     {DropTrainingCopy}, Usual, Of::OtherRecord, kDecodes, nullptr, leakedImages, wordRepeat},
    {ImageDark, "image-dark", "Dark image", kNote, "Hardly a bright pixel",
     {}, Usual, Of::Record, kDecodes, darkImage},
    {ImageLight, "image-light", "Light image", kNote, "Hardly a dark pixel",
     {}, Usual, Of::Record, kDecodes, lightImage},
    {ImageBlurry, "image-blurry", "Blurry image", kNote, "No sharp edge",
     {}, Usual, Of::Record, kDecodes, blurryImage},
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

std::string_view titleOf(Fix fix) {
  static constexpr EnumNames<Fix, kFixNames.names.size()> kTitles{{"Drop the record",
                                                                   "Delete the box",
                                                                   "Cast",
                                                                   "Swap",
                                                                   "Clip",
                                                                   "Clip to the image",
                                                                   "Divide by the size",
                                                                   "Read as x, y, width, height",
                                                                   "Read as centre and size",
                                                                   "Exchange width and height",
                                                                   "Keep one",
                                                                   "Write a valid map",
                                                                   "Follow the text",
                                                                   "Follow the id",
                                                                   "Shift all ids",
                                                                   "Match the name",
                                                                   "Add to the map",
                                                                   "Merge",
                                                                   "Renumber",
                                                                   "Add a suffix",
                                                                   "Re-encode",
                                                                   "Take the image's size",
                                                                   "Correct the format",
                                                                   "Rotate the pixels",
                                                                   "Rotate the boxes",
                                                                   "Clear the tag",
                                                                   "Recompute",
                                                                   "Drop the training copy"}};
  return kTitles[fix];
}

Result<Fix> parseFix(Check check, std::string_view name) {
  const CheckInfo& info = infoOf(check);
  if (info.fixes.empty()) return fail("{} has no fix; it is mended by hand", info.name);
  if (name.empty() && info.firstFix != CheckInfo::FirstFix::MustBeChosen) return info.fixes.front();
  std::vector<std::string> names;
  for (const Fix fix : info.fixes) {
    if (kFixNames[fix] == name) return fix;
    names.emplace_back(kFixNames[fix]);
  }
  if (name.empty()) return fail("say how to fix {}: {}", info.name, join(names, ", "));
  return fail("\"{}\" is not one of the fixes for {}: {}", printable(name), info.name, join(names, ", "));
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
