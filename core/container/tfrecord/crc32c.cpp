#include "core/container/tfrecord/crc32c.h"

#include <algorithm>
#include <array>

#include <isa-l/crc.h>

namespace rl {
namespace {

/// The product of two polynomials modulo CRC-32C's, with x^0 in the top bit.
constexpr std::uint32_t multiplyModulo(std::uint32_t a, std::uint32_t b) {
  constexpr std::uint32_t kPolynomial = 0x82f63b78;
  std::uint32_t product = 0;
  for (; a != 0; a <<= 1) {
    if ((a & 0x80000000U) != 0) product ^= b;
    b = (b >> 1) ^ ((b & 1) != 0 ? kPolynomial : 0);
  }
  return product;
}

/// Entry i is x^(8 * 2^i): the effect of appending 2^i zero bytes.
constexpr auto kByteShifts = [] {
  std::array<std::uint32_t, 64> powers{0x00800000};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = multiplyModulo(powers[i - 1], powers[i - 1]);
  return powers;
}();

}  // namespace

std::uint32_t crc32c(std::string_view bytes, std::uint32_t before) {
  std::uint32_t state = ~before;
  while (!bytes.empty()) {
    const std::size_t count = std::min<std::size_t>(bytes.size(), 1U << 30);
    state =
        crc32_iscsi(reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())), static_cast<int>(count), state);
    bytes.remove_prefix(count);
  }
  return ~state;
}

std::uint32_t crc32cShifted(std::uint32_t crc, std::uint64_t length) {
  for (std::size_t bit = 0; length != 0; ++bit, length >>= 1) {
    if ((length & 1) != 0) crc = multiplyModulo(crc, kByteShifts[bit]);
  }
  return crc;
}

}  // namespace rl
