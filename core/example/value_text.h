#pragma once

#include <string>
#include <string_view>

#include "core/base/json.h"
#include "core/example/feature.h"

/// Feature values as people type them, and as JSON holds them.
namespace rl {

/// The shortest text that reads back as the same float.
std::string formatFloat(float value);

/// Appends one typed value to `values`, in their kind. Numbers must fit exactly.
Result<> appendParsed(FeatureValues& values, std::string_view text);

/// `values` in another kind. Fails on the first value that would not come through exactly.
Result<FeatureValues> castValues(const FeatureValues& values, FeatureKind kind);

/// {"bytes" | "float" | "int64": […]}, or {} for a feature of no kind.
Json valuesToJson(const FeatureView& feature, bool withBase64);
Json valuesToJson(const FeatureValues& values);

/// Reads whichever of those three fields is there. A single value may stand without brackets.
FeatureValues valuesFromJson(JsonFields& fields);

}  // namespace rl
