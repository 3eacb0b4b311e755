#pragma once

#include <optional>
#include <string>

#include "core/base/ids.h"
#include "core/base/names.h"
#include "core/storage/storage.h"

namespace rl {

enum class Severity { Error, Warning, Note };
inline constexpr EnumNames<Severity, 3> kSeverityNames{{"error", "warning", "note"}};

/// Something to tell the user about a dataset's files, met while opening or verifying them.
struct Notice {
  enum class Kind {
    RecordCorrupt,
    FileTruncated,
    FileUnreadable,
    RecordTooLarge,
    ShardMissing,
    FileEmpty,
    LabelMapInvalid,
    LabelMapAmbiguous,
    MetadataInvalid,
    LabelsUnused,
    LayoutDiffers,
    LayoutGuessed,
    LabelMapNearby,
  };

  Kind kind = Kind::RecordCorrupt;
  std::string message;  ///< complete in itself: it names the file
  Location file;
  std::optional<RecordKey> key;
  std::optional<RecordId> record;
  std::optional<std::uint64_t> bytesLost;
  Remedy remedy = Remedy::None;

  /// Records were lost or spoilt.
  bool isDamage() const { return kind <= Kind::FileUnreadable; }
  /// Records that one would expect are not there, though nothing is spoilt.
  bool leavesAGap() const { return kind == Kind::ShardMissing || kind == Kind::FileEmpty; }
  Severity severity() const {
    return kind <= Kind::ShardMissing    ? Severity::Error
           : kind >= Kind::LayoutDiffers ? Severity::Note
                                         : Severity::Warning;
  }
};

inline constexpr EnumNames<Notice::Kind, 13> kNoticeNames{
    {"record-corrupt", "file-truncated", "file-unreadable", "record-too-large", "shard-missing", "file-empty",
     "label-map-invalid", "label-map-ambiguous", "metadata-invalid", "labels-unused", "layout-differs",
     "layout-guessed", "label-map-nearby"}};

}  // namespace rl
