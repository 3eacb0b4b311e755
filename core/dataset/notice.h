#pragma once

#include <optional>
#include <string>

#include "core/base/ids.h"
#include "core/base/names.h"
#include "core/io/files.h"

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
    LayoutMismatch,
    LayoutGuessed,
  };

  Kind kind = Kind::RecordCorrupt;
  std::string message;  ///< complete in itself: it names the file
  fs::path file;
  std::optional<ByteOffset> offset;
  std::optional<RecordId> record;
  std::optional<std::uint64_t> bytesLost;

  /// Records were lost or spoilt.
  bool isDamage() const { return kind <= Kind::FileUnreadable; }
  /// Records that one would expect are not there, though nothing is spoilt.
  bool leavesAGap() const { return kind == Kind::ShardMissing || kind == Kind::FileEmpty; }
  Severity severity() const {
    return kind <= Kind::ShardMissing    ? Severity::Error
           : kind == Kind::LayoutGuessed ? Severity::Note
                                         : Severity::Warning;
  }
};

inline constexpr EnumNames<Notice::Kind, 11> kNoticeNames{
    {"record-corrupt", "file-truncated", "file-unreadable", "record-too-large", "shard-missing", "file-empty",
     "label-map-invalid", "label-map-ambiguous", "metadata-invalid", "layout-mismatch", "layout-guessed"}};

}  // namespace rl
