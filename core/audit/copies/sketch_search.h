#pragma once

#include <span>
#include <vector>

#include "core/base/job.h"
#include "core/image/likeness.h"

namespace rl {

/// For each sketch, the few earlier ones that are nearest and could be of the same picture, the nearest first. Only
/// pairs that `mayPair(later, earlier)` allows are compared, and at most a fixed number for each sketch.
Result<std::vector<std::vector<std::size_t>>> nearestEarlierSketches(
    std::span<const Sketch* const> sketches, const std::function<bool(std::size_t, std::size_t)>& mayPair,
    const Job& job);

}  // namespace rl
