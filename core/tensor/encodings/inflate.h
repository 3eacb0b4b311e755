#pragma once

#include "core/storage/byte_source.h"

namespace rl {

bool startsLikeZlib(std::string_view bytes);

/// A feature's value that is one GZIP or ZLIB stream. With `onlyStart`, no more than it takes to tell a stream from
/// other bytes.
Result<std::string> inflateValue(std::string_view bytes, Compression kind, bool onlyStart = false);

}  // namespace rl
