#pragma once

#include "core/export/sink.h"

/// The image files of records that hold only a path. An export takes them along.
namespace rl {

bool namesItsImage(const Example& example, const Layout& layout);
/// Whether two files are one, or can be read and are copies.
bool haveSameBytes(const Location& first, const Location& second);

/// For each shard, whether its image folder has any picture or folder. Labels alone are common, and looking for each of
/// their millions of images would take minutes.
std::vector<bool> findShardsWithImages(const Dataset& dataset);

/// Splits may each have an image of one name. Where the plan joins them, this adds steps that set the names apart.
Result<> makeImageNamesDistinct(Export& run, ExportPlan& plan);

/// Copies the images of the written files' `namingImages` to where those files will find them. Without a folder it
/// only counts. Fails if edits have given two pictures one name.
Result<> copyNamedImages(Export& run, std::span<const ExportTally> written, StagedFolder* folder);

}  // namespace rl
