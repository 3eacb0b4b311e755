#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "core/audit/fix_list.h"
#include "core/base/ids.h"
#include "core/dataset/notice.h"

/// The registry of checks. docs/audit.md describes them for users.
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

  Check check;
  std::string_view name;
  std::string_view title;
  Severity severity;
  std::string_view finds;
  Subject subject = Subject::Record;
  bool decodes = false;  ///< a quick audit misses some or all of its findings

  /// A check looks at one record at a time, or at the whole dataset, or both.
  void (*onRecord)(CheckedRecord&) = nullptr;
  void (*onDataset)(const DatasetSurvey&, SurveyResult&) = nullptr;
  /// Words the findings that `onDataset` made about records.
  std::string (*word)(const CheckedRecord&, const Finding&, const Norms&) = nullptr;
};

/// In the order of Check, which is also the order in which "all" fixes them.
std::span<const CheckInfo> allChecks();
const CheckInfo& infoOf(Check check);
/// An error suggests the nearest name.
Result<Check> parseCheck(std::string_view name);

}  // namespace rl
