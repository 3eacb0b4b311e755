#pragma once

#include "core/formats/format.h"
#include "core/formats/reading/file_kind.h"

namespace rl {

Result<> readCsv(Intake& intake);
Result<std::unique_ptr<ExportSink>> makeCsvSink(Export& run);

inline constexpr Format kCsv{
    .name = "csv",
    .title = "CSV",
    .choice = "CSV",
    .exporter = {.makeSink = makeCsvSink},
    .importer = {.read = readCsv, .roleOf = labelsIfOfKind<LabelFileKind::Table>, .isNamedLike = isTableName}};

}  // namespace rl
