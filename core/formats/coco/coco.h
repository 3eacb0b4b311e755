#pragma once

#include "core/formats/format.h"
#include "core/formats/reading/file_kind.h"

namespace rl {

Result<> readCoco(Intake& intake);
Result<std::unique_ptr<ExportSink>> makeCocoSink(Export& run);

inline constexpr Format kCoco{
    .name = "coco",
    .title = "COCO",
    .choice = "COCO JSON",
    .exporter = {.makeSink = makeCocoSink},
    .importer = {.read = readCoco,
                 .roleOf = labelsIfOfKind<LabelFileKind::Coco>,
                 .isNamedLike = [](std::string_view name) { return hasExtension(name, ".json"); },
                 .hasMasks = true}};

}  // namespace rl
