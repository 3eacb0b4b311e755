#pragma once

#include <string>

#include "core/base/json.h"
#include "core/tensor/encodings/ragged.h"

/// Tensors as nested lists. A dense tensor is passed as `{tensor}`; a ragged one must be valid.
namespace rl {

/// Floats and strings as everywhere in JSON, and a complex number as [real, imaginary]. A scalar has no brackets.
Json nestedToJson(const RaggedTensor& tensor, bool withBase64);

/// One value on one safe line. Strings are quoted, and cut if they are long.
std::string elementToText(const Tensor& tensor, std::int64_t index);
/// "[[1, 2], [], [3, …]]": what lies past `mostItems` in one list, or past about `mostBytes` in all, is left out.
std::string nestedToText(const RaggedTensor& tensor, std::int64_t mostItems = 20, std::size_t mostBytes = 400);

}  // namespace rl
