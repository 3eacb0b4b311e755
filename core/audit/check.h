#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "core/base/ids.h"
#include "core/dataset/notice.h"

/// The registry of checks and their fixes. docs/audit.md describes them for users.
namespace rl {

enum class Check : std::uint8_t {
  RecordCorrupt,
  FileTruncated,
  FileUnreadable,
  RecordTooLarge,
  ShardMissing,
  FileEmpty,
  RecordUnparsable,
  FeatureType,
  FeatureMissing,
  ListsUneven,
  BoxInPixels,
  BoxNotFinite,
  BoxInverted,
  BoxEmpty,
  BoxOutOfRange,
  BoxTiny,
  BoxDuplicate,
  BoxConflict,
  BoxOutlier,
  BoxesNone,
  BoxesTooMany,
  LabelMapInvalid,
  LabelZero,
  LabelUnknown,
  LabelMismatch,
  LabelSimilar,
  ClassRare,
  SourceIdNotNumeric,
  SourceIdDuplicate,
  FilenameDuplicate,
  ImageMissing,
  ImageUndecodable,
  ImageTooLarge,
  ImageSizeMismatch,
  ImageFormatMismatch,
  ImageExifRotated,
  ImageChannels,
  MaskMismatch,
  HashMismatch,
  ImageDuplicate,
  ImageNearDuplicate,
  SplitLeak,
  ImageDark,
  ImageLight,
  ImageBlurry,
};
inline constexpr std::size_t kCheckCount = static_cast<std::size_t>(Check::ImageBlurry) + 1;

/// Something for each check.
template <typename Value>
struct ByCheck : std::array<Value, kCheckCount> {
  Value& operator[](Check check) { return this->data()[static_cast<std::size_t>(check)]; }
  const Value& operator[](Check check) const { return this->data()[static_cast<std::size_t>(check)]; }
  bool operator==(const ByCheck&) const = default;
};
using CheckSet = ByCheck<bool>;

enum class Fix : std::uint8_t {
  Drop,
  DropObject,
  Cast,
  Swap,
  Clip,
  ClipFurther,
  Divide,
  FromXywh,
  FromCentres,
  ExchangeSides,
  KeepOne,
  WriteMap,
  FollowText,
  FollowId,
  ShiftIds,
  MatchName,
  AddToMap,
  Merge,
  Renumber,
  AddSuffix,
  Reencode,
  TakeImageSize,
  CorrectFormat,
  RotatePixels,
  RotateBoxes,
  ClearTag,
  Recompute,
  DropTrainingCopy,
};
inline constexpr EnumNames<Fix, 28> kFixNames{
    {"drop",         "drop-object",     "cast",           "swap",
     "clip",         "clip-further",    "divide",         "from-xywh",
     "from-centres", "exchange-sides",  "keep-one",       "write-map",
     "follow-text",  "follow-id",       "shift-ids",      "match-name",
     "add-to-map",   "merge",           "renumber",       "add-suffix",
     "re-encode",    "take-image-size", "correct-format", "rotate-pixels",
     "rotate-boxes", "clear-tag",       "recompute",      "drop-training-copy"}};

/// One fault of one record, packed: there can be millions. It is put into words only when asked for.
struct Finding {
  static constexpr std::uint32_t kNoSubject = ~0U;

  RecordId record;
  std::uint32_t subject = kNoSubject;  ///< what CheckInfo::subject says
  Check check = Check::RecordCorrupt;

  std::optional<std::size_t> object() const;
  std::optional<RecordId> related() const;
  Severity severity() const;
  bool operator==(const Finding&) const = default;
};

class CheckedRecord;
class DatasetSurvey;
struct SurveyResult;
struct Norms;

struct CheckInfo {
  enum class Subject { Record, Object, OtherRecord, Key };
  /// Which fix is meant when only the check is named: the first, which may also be part of "all"; or none.
  enum class FirstFix { Usual, GuessesNothing, MustBeChosen };

  Check check;
  std::string_view name;
  std::string_view title;
  Severity severity;
  std::string_view finds;
  std::vector<Fix> fixes;
  FirstFix firstFix = FirstFix::Usual;
  Subject subject = Subject::Record;
  bool decodes = false;  ///< a quick audit misses some or all of its findings

  /// A check looks at one record at a time, or at the whole dataset, or both.
  void (*onRecord)(CheckedRecord&) = nullptr;
  void (*onDataset)(const DatasetSurvey&, SurveyResult&) = nullptr;
  /// Words the findings that `onDataset` made about records.
  std::string (*word)(const CheckedRecord&, const Finding&, const Norms&) = nullptr;

  bool guessesNothing(Fix fix) const { return firstFix == FirstFix::GuessesNothing && fix == fixes.front(); }
};

/// In the order of Check, which is also the order in which "all" fixes them.
std::span<const CheckInfo> allChecks();
const CheckInfo& infoOf(Check check);
/// An error suggests the nearest name.
Result<Check> parseCheck(std::string_view name);

/// What a button for the fix says.
std::string_view titleOf(Fix fix);
/// The named fix of a check, or its usual one if `name` is empty.
Result<Fix> parseFix(Check check, std::string_view name);

}  // namespace rl
