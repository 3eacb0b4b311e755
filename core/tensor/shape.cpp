#include "core/tensor/shape.h"

#include <algorithm>

namespace rl {

std::string formatShape(const Shape& shape) {
  std::vector<std::string> sizes;
  for (const std::int64_t size : shape) sizes.push_back(size == kUnknownSize ? "?" : std::to_string(size));
  return shape.empty() ? "scalar" : join(sizes, " × ");
}

std::string formatList(std::span<const std::int64_t> numbers) {
  std::vector<std::string> parts;
  for (const std::int64_t number : numbers) parts.push_back(number < 0 ? "None" : std::to_string(number));
  return fmt::format("[{}]", join(parts, ", "));
}

Result<Shape> parseShape(std::string_view text) {
  std::string spaced(text);
  for (const std::string_view mark : {"×", "x", ",", "*", "[", "]", "(", ")"}) {
    for (std::size_t at = 0; (at = spaced.find(mark, at)) != std::string::npos;) spaced.replace(at, mark.size(), " ");
  }
  Shape shape;
  for (const std::string_view word : split(spaced, ' ')) {
    if (word.empty()) continue;
    const auto size = word == "?" ? kUnknownSize : parseInt(word);
    if (!size || *size < kUnknownSize) return fail("\"{}\" is not a size", printable(word, 40));
    shape.push_back(*size);
  }
  return shape;
}

Result<std::int64_t> countValues(const Shape& shape, DType dtype) {
  if (shape.size() > limits::kTensorRank)
    return fail({ErrorCode::PastLimit}, "the shape has {} dimensions, and the limit is {}", shape.size(),
                limits::kTensorRank);
  const std::int64_t each = dtype == DType::String ? std::int64_t{sizeof(std::string)} : elementBytes(dtype);
  // Sizes beside a 0 are bounded too: they are still that many empty rows.
  double count = 1;
  for (const std::int64_t size : shape) {
    if (size < 0) return fail("the shape {} has a size that is unknown or negative", formatShape(shape));
    count *= static_cast<double>(std::max<std::int64_t>(size, 1));
  }
  if (const double bytes = count * static_cast<double>(each); bytes > static_cast<double>(limits::kTensorBytes)) {
    return fail({ErrorCode::PastLimit}, "{} of {} takes {} bytes, and the limit is {}", formatShape(shape),
                kDTypeNames[dtype],
                bytes < 0x1p53 ? formatCount(static_cast<std::uint64_t>(bytes)) : fmt::format("{:.3g}", bytes),
                formatCount(limits::kTensorBytes));
  }
  return std::ranges::count(shape, 0) > 0 ? 0 : static_cast<std::int64_t>(count);
}

Result<Shape> fitShape(Shape shape, DType dtype, std::int64_t count) {
  if (std::ranges::count(shape, kUnknownSize) > 1)
    return fail("only one size of {} can be left unknown", formatShape(shape));
  Shape known = shape;
  std::erase(known, kUnknownSize);
  RL_ASSIGN(const std::int64_t needed, countValues(known, dtype));
  const bool open = known.size() < shape.size();
  if (open && needed > 0 ? count % needed != 0 : count != needed) {
    return fail("the shape {} takes {}{}, but there {} {}", formatShape(shape), open ? "a multiple of " : "",
                countOf(needed, "value"), count == 1 ? "is" : "are", formatCount(count));
  }
  std::ranges::replace(shape, kUnknownSize, needed > 0 ? count / needed : 0);
  return shape;
}

}  // namespace rl
