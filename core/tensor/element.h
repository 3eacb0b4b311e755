#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/tensor/dtype.h"

/// Single values of any dtype, held as their little-endian bytes. All that depends on the C++ type is here.
namespace rl {

/// Fills `out` from every `step`th element from `first` on. A complex number gives its magnitude, and a string 0.
void readElements(DType dtype, const char* first, std::int64_t step, std::span<double> out);

double readElement(DType dtype, const char* element);
/// An integer widened to 64 bits, with its sign if it has one; the bit pattern of any other type.
std::uint64_t elementBits(DType dtype, std::string_view element);

/// The shortest text that parseElement() reads back as the same value.
std::string formatElement(DType dtype, std::string_view element);

/// Integers must fit. Others are rounded, but never to infinity. A complex number is written as 1+2j.
Result<std::string> parseElement(DType dtype, std::string_view text);

/// Each appends a number in a numeric dtype, under the same rules.
Result<> appendInteger(std::string& out, DType dtype, std::int64_t value);
Result<> appendReal(std::string& out, DType dtype, double value);

}  // namespace rl
