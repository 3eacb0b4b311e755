#pragma once

#include <memory>
#include <optional>

#include "core/base/job.h"
#include "core/base/result.h"
#include "core/container/container.h"
#include "core/storage/byte_source.h"

namespace rl {

/// The compression of a TFRecord file, told by content and never by name. For anything else the error says what the
/// file is instead, without naming it. `stated` is a compression that the user insists on.
Result<Compression> identifyTfRecord(const StoredFilePtr& file, Expectation expectation,
                                     std::optional<Compression> stated, const Job& job);

}  // namespace rl
