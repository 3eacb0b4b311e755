#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/limits.h"
#include "core/tensor/dtype.h"

namespace rl {

/// The sizes of a tensor's dimensions, outermost first, and signed as in TensorFlow. Empty for a scalar.
using Shape = std::vector<std::int64_t>;
/// A ragged dimension, or one that is left to be worked out.
inline constexpr std::int64_t kUnknownSize = -1;

/// "40 × 56 × 48", "3 × ?" or "scalar".
std::string formatShape(const Shape& shape);
/// Sizes or indices as Python lists them: "[3, None, 2]", with None for a negative one.
std::string formatList(std::span<const std::int64_t> numbers);
/// Sizes between commas, spaces or multiplication signs, with -1 or ? for an unknown one.
Result<Shape> parseShape(std::string_view text);

/// How many values a tensor has. Fails on a negative size, and past the limits, naming both numbers.
Result<std::int64_t> countValues(const Shape& shape, DType dtype);

/// `shape` with its unknown size worked out. Fails, naming both numbers, unless it then has `count` values.
Result<Shape> fitShape(Shape shape, DType dtype, std::int64_t count);

}  // namespace rl
