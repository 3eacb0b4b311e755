#pragma once

#include "core/vision/features/features.h"
#include "core/vision/features/scenes.h"

namespace rl::vision {

/// Tells whether an edit has changed a record's picture.
std::uint64_t hashOfPicture(const RecordContext& record);

/// Gets a place among the scenes that were asked for, and the hash of its picture. There are no features without one.
using UseFeatures = std::function<void(std::size_t, std::uint64_t picture, std::optional<Features>)>;

/// Calls `use` for each of `wanted`, on the job's threads. With a Division, all of `scenes` are made in one round.
Result<> readFeatures(const Scenes& scenes, std::span<const Scene* const> wanted, const FeatureReader& features,
                      Job& job, const UseFeatures& use);

}  // namespace rl::vision
