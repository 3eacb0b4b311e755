#pragma once

#include "core/example/example.h"

namespace rl {

/// A record as it stands in a file, for those who make new datasets. A file is a row of these and nothing else.
Result<std::string> tfRecordOf(const Example& example);

}  // namespace rl
