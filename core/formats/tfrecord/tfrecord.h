#pragma once

#include "core/formats/format.h"

namespace rl {

Result<std::unique_ptr<ExportSink>> makeTfRecordSink(Export& run);

inline constexpr Format kTfRecord{.name = "tfrecord",
                                  .title = "TFRecord",
                                  .choice = "TFRecord",
                                  .exporter = {.holdsRecords = true, .makeSink = makeTfRecordSink}};

/// A record as it stands in a file, for those who make new datasets. A file is a row of these and nothing else.
Result<std::string> tfRecordOf(const Example& example);
/// Fails, naming the limit, if a record could not hold so many bytes.
Result<> checkFitsTfRecord(std::uint64_t bytes);

}  // namespace rl
