#pragma once

#include <optional>
#include <string>

#include "core/dataset/dataset.h"
#include "core/edit/edit.h"

/// One layout serves all open files. A file with other keys seems to have no boxes, classes or image, and nothing may
/// be done to it on that ground.
namespace rl {

/// Whether the filter asks about anything that is found through the layout.
bool asksThroughLayout(const Filter& filter);

/// Takes the records of files that `layout` cannot read out of an edit that goes by it. Says so, if there were any.
std::optional<std::string> spareForeignFiles(Edit& edit, const Layout& layout, const Dataset& dataset);

}  // namespace rl
