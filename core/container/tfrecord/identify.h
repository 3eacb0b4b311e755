#pragma once

#include "core/container/container.h"

namespace rl {

/// The compression of a TFRecord file, told by content and never by name. For anything else the error says what the
/// file is instead, without naming it.
Result<Compression> identifyTfRecord(const StoredFilePtr& file, const ContainerOptions& options, const Job& job);

}  // namespace rl
