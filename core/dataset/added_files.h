#pragma once

#include "core/base/job.h"
#include "core/dataset/dataset.h"

/// Records that the user has added to a dataset lie in files of our own, which are named by their content and kept in
/// OpenOptions::addedFolder. They follow the dataset's own records.
namespace rl {

/// The file that records added to `split` are written like: the last of that split, or else the first of all.
std::size_t modelShardFor(const Dataset& dataset, std::string_view split);

/// Fails on a name that we would not have given.
Result<Location> placeOfAddedFile(const Dataset& dataset, std::string_view name);
/// The name for a file with these bytes.
std::string nameOfAddedFile(std::string_view bytes);
/// What the dataset calls it.
std::string shownNameOfAddedFile(std::string_view name);

/// `dataset` with that file after its others.
Result<DatasetPtr> withAddedFile(const Dataset& dataset, std::string_view name, const std::string& split, Job& job);
/// `schema` with the layout and label maps of its model for each added file that it does not cover yet.
Schema withAddedShards(Schema schema, const Dataset& dataset);

/// A recipe or workspace takes its added files along, in a folder beside it.
Result<> copyAddedFilesBeside(const Location& saved, const Dataset& dataset);
/// Copies one from there, unless we have it already.
Result<> fetchAddedFile(const Location& saved, const Dataset& dataset, std::string_view name);

}  // namespace rl
