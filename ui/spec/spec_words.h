#pragma once

#include <QString>

#include "core/spec/spec.h"

/// What the panel and its dialog call the parts of a spec.
namespace rl::ui {

/// "Fixed", "Variable"
QString kindTitle(SpecKind kind);
/// When to choose it, and what it gives.
QString kindExplanation(SpecKind kind, bool inLists);

/// `feature` with only those of its fields that `kind` has a use for.
FeatureSpec withKind(const FeatureSpec& feature, SpecKind kind);

}  // namespace rl::ui
