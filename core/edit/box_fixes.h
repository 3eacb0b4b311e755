#pragma once

#include "core/audit/checked_record.h"
#include "core/query/mask.h"

/// What the fixes of boxes must find out before they can act without harm.
namespace rl {

/// The boxes that repeat an earlier one exactly, in class and in all else that a model learns from.
Result<Mask> findExactTwins(const CheckedRecord& record);

/// The boxes that overlap an earlier one of their class, and differ from it in nothing else that a model learns from.
Result<Mask> findNearTwins(const CheckedRecord& record);

/// In a record whose boxes are in pixels, those that are not in fractions already.
Mask findPixelBoxes(const CheckedRecord& record);

struct DrawnSize {
  QSizeF size;
  bool certain = true;
};

/// The size that `pixelBoxes` were drawn on. Where the stated size is not the image's, it is the one that they fit.
Result<DrawnSize> findDrawnSize(const CheckedRecord& record, const Mask& pixelBoxes);

}  // namespace rl
