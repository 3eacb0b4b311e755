#pragma once

#include <cstdint>

#include "core/base/names.h"

namespace rl {

enum class DType : std::uint8_t {
  Bool,
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  Complex64,
  Complex128,
  String,
};
/// As TensorFlow spells them after `tf.`.
inline constexpr EnumNames<DType, 16> kDTypeNames{{"bool", "int8", "uint8", "int16", "uint16", "int32", "uint32",
                                                   "int64", "uint64", "float16", "bfloat16", "float32", "float64",
                                                   "complex64", "complex128", "string"}};

enum class ByteOrder : std::uint8_t { Little, Big };
inline constexpr EnumNames<ByteOrder, 2> kByteOrderNames{{"little", "big"}};

/// 0 for strings.
constexpr std::int64_t elementBytes(DType dtype) {
  constexpr std::array<std::int64_t, 16> kSizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8, 8, 16, 0};
  return kSizes[static_cast<std::size_t>(dtype)];
}
constexpr bool isInteger(DType dtype) {
  return dtype >= DType::Int8 && dtype <= DType::UInt64;
}
constexpr bool isSignedInteger(DType dtype) {
  return dtype == DType::Int8 || dtype == DType::Int16 || dtype == DType::Int32 || dtype == DType::Int64;
}
constexpr bool isFloating(DType dtype) {
  return dtype >= DType::Float16 && dtype <= DType::Float64;
}
constexpr bool isComplex(DType dtype) {
  return dtype == DType::Complex64 || dtype == DType::Complex128;
}
/// The type of each half of a complex number; any other type itself.
constexpr DType partOf(DType dtype) {
  return dtype == DType::Complex64 ? DType::Float32 : dtype == DType::Complex128 ? DType::Float64 : dtype;
}

}  // namespace rl
