#pragma once

#include "core/formats/format.h"
#include "core/formats/reading/file_kind.h"

namespace rl {

Result<> readVoc(Intake& intake);
Result<std::unique_ptr<ExportSink>> makeVocSink(Export& run);

inline constexpr Format kVoc{
    .name = "voc",
    .title = "Pascal VOC",
    .choice = "Pascal VOC XML",
    .exporter = {.makeSink = makeVocSink},
    .importer = {.read = readVoc,
                 .roleOf = labelsIfOfKind<LabelFileKind::Voc>,
                 .isNamedLike = [](std::string_view name) { return hasExtension(name, ".xml"); },
                 .filePerImage = true}};

}  // namespace rl
