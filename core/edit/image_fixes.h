#pragma once

#include "core/audit/checked_record.h"
#include "core/edit/changes/pending_changes.h"

namespace rl {

/// Carries out a fix of the image, or of the features that describe it. Rotating the boxes is left to the caller.
Result<> fixImage(Fix fix, const CheckedRecord& record, PendingChanges& pending);

/// Where a box that was drawn on the upright picture lies among the stored pixels.
ExactBox toStoredOrientation(const ExactBox& upright, int orientation);

}  // namespace rl
