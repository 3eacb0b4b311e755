#pragma once

#include <vector>

#include "core/dataset/dataset.h"
#include "core/edit/edit.h"

/// What an edit's scope means for label maps, which files inside and outside it may share.
namespace rl {

/// How many of the records that use a label map are in the scope.
enum class MapReach { None, Some, All };

/// For each of `maps`.
std::vector<MapReach> reachInMaps(const Edit& edit, const LabelMaps& maps, const Dataset& dataset);

/// The schema's maps. If the edit gives classes other ids, the files in its scope first get a copy of each map that
/// they share with others, whose records it will not rewrite.
Result<LabelMaps> withMapsOfItsOwn(const Edit& edit, const Schema& schema, const Dataset& dataset);

}  // namespace rl
