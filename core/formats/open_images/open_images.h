#pragma once

#include "core/formats/format.h"
#include "core/formats/reading/file_kind.h"

namespace rl {

Result<> readOpenImages(Intake& intake);

inline constexpr Format kOpenImages{
    .name = "open-images",
    .title = "Open Images",
    .choice = "Open Images",
    .importer = {.read = readOpenImages, .roleOf = labelsIfOfKind<LabelFileKind::NamedBoxes>, .filePerImage = true}};

}  // namespace rl
