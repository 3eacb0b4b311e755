#pragma once

#include <functional>

#include <nlohmann/json.hpp>

#include "core/layout/tfds/tfds.h"

/// Finding one's way in the three dialects of TFDS's JSON. Only for the readers and writers of its files.
namespace rl::tfds_json {

/// The first of `names` that `object` has; null if none.
Json* memberOf(Json& object, std::initializer_list<const char*> names);
std::string textOf(Json& object, std::initializer_list<const char*> names);
/// The current dialect writes integers as strings, and the old one writes null for an unknown size, which gives -1.
std::int64_t integerOf(const Json& value);

/// "Image", "Sequence" and so on.
std::string typeOf(Json& node);
/// What describes a feature of that type. JSON that is stored as a string is unpacked where it lies.
Json* contentOf(Json& node);
/// Turns back into strings what TFDS takes only so.
void packJsonFeatures(Json& node);
/// The features of a FeaturesDict by name, and the element of a Sequence. Null for any other node.
Json* childrenOf(Json& node);
Json* elementOf(Json& node);

/// Calls `visit` on each leaf of features.json with its node, which it may change.
void forEachLeaf(Json& root, const std::function<void(const TfdsFeature&, Json& node)>& visit);

}  // namespace rl::tfds_json
