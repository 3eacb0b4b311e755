#pragma once

#include "core/base/json.h"
#include "core/dataset/dataset.h"
#include "core/spec/spec.h"

/// The spec file, which docs/specs.md describes.
namespace rl {

/// What it gives has passed checkSpec().
Result<Spec> specFromJson(const Json& json);
/// JSON with a line for each feature.
std::string specToText(const Spec& spec);

/// Errors name the file.
Result<Spec> loadSpec(const Location& path);
/// Atomic. Refuses to replace one of `dataset`'s files.
Result<> saveSpec(const Spec& spec, const Location& path, const Dataset& dataset);

}  // namespace rl
