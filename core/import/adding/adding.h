#pragma once

#include "core/edit/resolve.h"

/// Adding images, or the records of another dataset, to the one that is open.
namespace rl {

/// Each path is an image, a folder of images, a dataset, or labels that an import would read. Adds one step, whose
/// records are written like those of `split`. What is left out is told through the resolver's remarks.
Result<> addFromPaths(std::span<const Location> paths, const std::string& split, EditResolver& resolver);
/// The same for some records of a dataset that is open already.
Result<> addFromDataset(const std::shared_ptr<const RecordSource>& other, const RecordSet& records,
                        const std::string& split, EditResolver& resolver);

/// Where new records go unless the user says otherwise: "train" if there is such a split, and else the first.
std::string usualSplitFor(const Dataset& dataset);

}  // namespace rl
