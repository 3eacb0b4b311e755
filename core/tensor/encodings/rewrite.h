#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/result.h"

namespace rl {

/// A serialized tensor or ragged variant with one of its flat values replaced by `text`, read in the tensor's dtype.
Result<std::string> withTensorValue(std::string_view serialized, std::uint64_t element, std::string_view text);

}  // namespace rl
