#pragma once

#include "core/audit/records/checked_record.h"

namespace rl {

/// What the first masks of a chunk show. Decoding all of them would take several times as long as the images do, and a
/// slip in the writer shows in a few.
struct MaskSample {
  static constexpr std::uint32_t kVoid = 255;  ///< in a class mask, a pixel that is left out of the loss

  std::uint32_t decoded = 0;
  std::uint32_t instances = 0;  ///< that are not empty
  std::uint32_t astray = 0;     ///< of those, the ones that have little to do with their box
  std::uint32_t whole = 0;      ///< of those again, the ones that cover the image

  std::uint32_t classMasks = 0;  ///< that are not empty
  std::uint32_t onlyVoid = 0;    ///< of those, the ones with no class in them
  std::uint32_t foreign = 0;     ///< and the ones with a value that the label map lacks
  std::uint32_t foreignValue = 0;

  static bool isOfUse(const AuditRules& rules, const Dataset& dataset);
  /// Does nothing once it has seen enough.
  void add(const CheckedRecord& record);
  MaskSample& operator+=(const MaskSample& other);
};

}  // namespace rl
