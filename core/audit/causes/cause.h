#pragma once

#include <memory>

#include "core/audit/causes/box_reading.h"
#include "core/base/record_set.h"

namespace rl {

/// What a fix must know to undo a slip, beyond the records.
struct Undoing {
  std::optional<BoxReading> reading;
  std::int64_t number = 0;  ///< to add to each class id, or to write into class masks

  bool operator==(const Undoing&) const = default;
};

/// One slip in the script that wrote some records.
struct Cause {
  Check check = Check::CornerOrder;
  RecordSet records;
  std::string message;  ///< one sentence, on what happened
  std::string evidence;
  std::string line;                ///< how the slip looks in a typical script
  std::vector<Check> symptoms;     ///< whose findings in these records it explains
  std::optional<Undoing> undoing;  ///< nothing if no fix can undo it
  std::string subject;             ///< tells it from the check's other causes

  /// The argument of --fix.
  std::optional<std::string_view> fix() const { return undoing ? std::optional(infoOf(check).name) : std::nullopt; }

  static void fields(auto& pack, auto& cause) {
    pack(cause.check, cause.records, cause.message, cause.evidence, cause.line, cause.symptoms, cause.undoing,
         cause.subject);
  }
};
using CausePtr = std::shared_ptr<const Cause>;

/// Boxes that are wrong alike, whether or not the reason could be settled.
struct MisreadBoxes {
  RecordSet records;
  std::vector<BoxReading> readings;  ///< the one that won, or else all that make them plausible

  static void fields(auto& pack, auto& boxes) { pack(boxes.records, boxes.readings); }
};

}  // namespace rl
