#pragma once

#include <cstdint>
#include <string_view>

namespace rl {

/// The CRC-32C of `bytes`, continuing from the CRC of whatever came before them.
std::uint32_t crc32c(std::string_view bytes, std::uint32_t before = 0);

/// What a prefix's CRC contributes after `length` more bytes: crc(a + b) == crc32cShifted(crc(a), b.size()) ^ crc(b).
/// Takes logarithmic time.
std::uint32_t crc32cShifted(std::uint32_t crc, std::uint64_t length);

/// The form in which a TFRecord stores a CRC.
constexpr std::uint32_t maskCrc(std::uint32_t crc) {
  return ((crc >> 15) | (crc << 17)) + 0xa282ead8U;
}

}  // namespace rl
