#include "core/tensor/element.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <complex>
#include <cstring>

#include <QFloat16>

#include "core/example/value_text.h"

namespace rl {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are copied as they are");

template <typename Stored, typename Widen>
void gatherAs(const char* first, std::int64_t step, std::span<double> out, Widen widen) {
  const std::int64_t stride = step * std::int64_t{sizeof(Stored)};
  std::int64_t at = 0;
  for (double& number : out) {
    Stored stored{};
    std::memcpy(static_cast<void*>(&stored), first + at, sizeof(Stored));
    number = static_cast<double>(widen(stored));
    at += stride;
  }
}

template <typename Stored>
void appendStored(std::string& out, Stored value, std::size_t size = sizeof(Stored)) {
  out.append(reinterpret_cast<const char*>(&value), size);
}

std::uint16_t toBFloat16(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return static_cast<std::uint16_t>(std::isnan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

std::string formatReal(DType dtype, std::string_view element) {
  const double number = readElement(dtype, element.data());
  if (dtype == DType::Float64 && std::isfinite(number)) return fmt::format("{}", number);
  for (int digits = 1; elementBytes(dtype) == 2 && number != std::trunc(number) && digits < 5; ++digits) {
    std::string text = fmt::format("{:.{}g}", number, digits);
    if (std::isfinite(number) && parseElement(dtype, text).value_or("") == element) return text;
  }
  return formatFloat(static_cast<float>(number));
}

Result<std::string> parseComplex(DType dtype, std::string_view text) {
  std::string_view real = text;
  std::string_view imaginary = "0";
  if (text.ends_with('j')) {
    std::size_t sign = text.find_last_of("+-");
    if (sign != std::string_view::npos && sign > 0 && (text[sign - 1] == 'e' || text[sign - 1] == 'E'))
      sign = text.find_last_of("+-", sign - 1);
    if (sign == std::string_view::npos) sign = 0;
    real = sign == 0 ? "0" : text.substr(0, sign);
    imaginary = text.substr(sign, text.size() - sign - 1);
    if (imaginary.starts_with('+')) imaginary.remove_prefix(1);
  }
  RL_ASSIGN(const std::string first, parseElement(partOf(dtype), real));
  RL_ASSIGN(const std::string second, parseElement(partOf(dtype), imaginary));
  return first + second;
}

}  // namespace

void readElements(DType dtype, const char* first, std::int64_t step, std::span<double> out) {
  const auto same = [](auto value) { return value; };
  const auto magnitude = [](auto value) { return std::abs(value); };
  switch (dtype) {
    case DType::Bool:
    case DType::UInt8: return gatherAs<std::uint8_t>(first, step, out, same);
    case DType::Int8: return gatherAs<std::int8_t>(first, step, out, same);
    case DType::Int16: return gatherAs<std::int16_t>(first, step, out, same);
    case DType::UInt16: return gatherAs<std::uint16_t>(first, step, out, same);
    case DType::Int32: return gatherAs<std::int32_t>(first, step, out, same);
    case DType::UInt32: return gatherAs<std::uint32_t>(first, step, out, same);
    case DType::Int64: return gatherAs<std::int64_t>(first, step, out, same);
    case DType::UInt64: return gatherAs<std::uint64_t>(first, step, out, same);
    case DType::Float16: return gatherAs<qfloat16>(first, step, out, [](qfloat16 value) -> float { return value; });
    case DType::BFloat16:
      return gatherAs<std::uint16_t>(first, step, out,
                                     [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16); });
    case DType::Float32: return gatherAs<float>(first, step, out, same);
    case DType::Float64: return gatherAs<double>(first, step, out, same);
    case DType::Complex64: return gatherAs<std::complex<float>>(first, step, out, magnitude);
    case DType::Complex128: return gatherAs<std::complex<double>>(first, step, out, magnitude);
    case DType::String: std::ranges::fill(out, 0);
  }
}

double readElement(DType dtype, const char* element) {
  double number = 0;
  readElements(dtype, element, 1, {&number, 1});
  return number;
}

std::uint64_t elementBits(DType dtype, std::string_view element) {
  const bool negative = isSignedInteger(dtype) && (element.back() & 0x80) != 0;
  std::uint64_t bits = negative ? ~std::uint64_t{0} : 0;
  std::memcpy(&bits, element.data(), std::min(element.size(), sizeof(bits)));
  return bits;
}

std::string formatElement(DType dtype, std::string_view element) {
  if (dtype == DType::String) return std::string(element);
  if (dtype == DType::Bool) return element[0] != 0 ? "true" : "false";
  if (isSignedInteger(dtype)) return std::to_string(static_cast<std::int64_t>(elementBits(dtype, element)));
  if (isInteger(dtype)) return std::to_string(elementBits(dtype, element));
  if (!isComplex(dtype)) return formatReal(dtype, element);
  const std::string imaginary = formatReal(partOf(dtype), element.substr(element.size() / 2));
  return fmt::format("{}{}{}j", formatReal(partOf(dtype), element), imaginary.starts_with('-') ? "" : "+", imaginary);
}

Result<std::string> parseElement(DType dtype, std::string_view text) {
  if (dtype == DType::String) return std::string(text);
  text = trimmed(text);
  if (isComplex(dtype)) return parseComplex(dtype, text);
  const std::string word = lowerAscii(text);
  if (dtype == DType::Bool && (word == "true" || word == "false")) return std::string(1, word == "true" ? '\1' : '\0');

  std::string element;
  std::uint64_t large = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), large);
  const auto whole = parseInt(text);
  const auto real = parseDouble(text);
  if (dtype == DType::UInt64 && problem == std::errc() && end == text.data() + text.size()) {
    appendStored(element, large);
  } else if (whole && !isFloating(dtype)) {
    RL_TRY(appendInteger(element, dtype, *whole));
  } else if (real) {
    RL_TRY(appendReal(element, dtype, *real));
  } else {
    return fail("\"{}\" is not {}", printable(text, 40), dtype == DType::Bool ? "true or false" : "a number");
  }
  return element;
}

Result<> appendInteger(std::string& out, DType dtype, std::int64_t value) {
  if (isFloating(partOf(dtype))) return appendReal(out, dtype, static_cast<double>(value));
  const std::int64_t bits = dtype == DType::Bool ? 1 : elementBytes(dtype) * 8 - (isSignedInteger(dtype) ? 1 : 0);
  const std::int64_t above = value >> std::min<std::int64_t>(bits, 63);
  if (above != 0 && !(above == -1 && isSignedInteger(dtype)))
    return fail("{} does not fit {}", value, kDTypeNames[dtype]);
  appendStored(out, value, static_cast<std::size_t>(elementBytes(dtype)));
  return {};
}

Result<> appendReal(std::string& out, DType dtype, double value) {
  const DType part = partOf(dtype);
  if (!isFloating(part)) {
    if (value != std::trunc(value)) return fail("{} is not a whole number", value);
    if (std::abs(value) >= 0x1p53) return fail("{} does not fit {}", value, kDTypeNames[dtype]);
    return appendInteger(out, dtype, static_cast<std::int64_t>(value));
  }
  const std::size_t start = out.size();
  const auto single = static_cast<float>(value);
  if (part == DType::Float64) appendStored(out, value);
  if (part == DType::Float32) appendStored(out, single);
  if (part == DType::Float16) appendStored(out, qfloat16(single));
  if (part == DType::BFloat16) appendStored(out, toBFloat16(single));
  if (std::isfinite(value) && !std::isfinite(readElement(part, &out[start])))
    return fail("{} is too large for {}", value, kDTypeNames[dtype]);
  out.resize(start + static_cast<std::size_t>(elementBytes(dtype)));
  return {};
}

}  // namespace rl
