#pragma once

#include "core/formats/format.h"
#include "core/formats/reading/file_kind.h"

namespace rl {

Result<> readYolo(Intake& intake);
FileRole roleInYolo(const Location& file, LabelFileKind kind);
bool isNamedLikeYolo(std::string_view name);
Result<std::unique_ptr<ExportSink>> makeYoloSink(Export& run);

inline constexpr Format kYolo{.name = "yolo",
                              .title = "YOLO",
                              .choice = "YOLO labels",
                              .exporter = {.makeSink = makeYoloSink},
                              .importer = {.read = readYolo,
                                           .roleOf = roleInYolo,
                                           .isNamedLike = isNamedLikeYolo,
                                           .filePerImage = true,
                                           .hasSettings = true,
                                           .takesStatedSizes = false}};

}  // namespace rl
