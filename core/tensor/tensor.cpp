#include "core/tensor/tensor.h"

#include <algorithm>

#include "core/tensor/element.h"

namespace rl {
namespace {

template <typename Number>
std::string bytesOfList(const std::vector<Number>& list) {
  return list.empty() ? "" : std::string(reinterpret_cast<const char*>(list.data()), list.size() * sizeof(Number));
}

}  // namespace

Tensor::Tensor(DType dtype, std::string bytes, BytesValues strings)
    : dtype_(dtype),
      size_(dtype == DType::String ? std::ssize(strings) : std::ssize(bytes) / elementBytes(dtype)),
      shape_{size_},
      values_(std::make_shared<Values>(Values{std::move(bytes), std::move(strings)})) {}

Tensor Tensor::of(FeatureValues values) {
  if (auto* strings = std::get_if<BytesValues>(&values)) return Tensor(std::move(*strings));
  if (const auto* floats = std::get_if<FloatValues>(&values)) return {DType::Float32, bytesOfList(*floats)};
  if (const auto* ints = std::get_if<IntValues>(&values)) return {DType::Int64, bytesOfList(*ints)};
  return {};
}

Result<Tensor> Tensor::reshaped(Shape shape) const {
  Tensor tensor = *this;
  RL_ASSIGN(tensor.shape_, fitShape(std::move(shape), dtype_, size_));
  return tensor;
}

std::string_view Tensor::element(std::int64_t index) const {
  if (dtype_ == DType::String) return strings()[index];
  return bytes().substr(index * elementBytes(dtype_), elementBytes(dtype_));
}

void Tensor::readNumbers(std::int64_t first, std::int64_t step, std::span<double> out) const {
  readElements(dtype_, bytes().data() + first * elementBytes(dtype_), step, out);
}

double Tensor::number(std::int64_t index) const {
  return readElement(dtype_, bytes().data() + index * elementBytes(dtype_));
}

Result<Tensor> decodeRaw(std::string_view bytes, DType dtype, ByteOrder order) {
  if (dtype == DType::String) return fail("raw bytes cannot be read as strings");
  if (std::ssize(bytes) % elementBytes(dtype) != 0) {
    return fail("{} takes a multiple of {} bytes, but there are {}", kDTypeNames[dtype], elementBytes(dtype),
                formatCount(bytes.size()));
  }
  std::string content(bytes);
  const std::int64_t part = elementBytes(partOf(dtype));
  for (auto at = content.begin(); order == ByteOrder::Big && at != content.end(); at += part)
    std::reverse(at, at + part);
  return Tensor(dtype, std::move(content));
}

Result<Tensor> castTensor(const Tensor& tensor, DType dtype) {
  if (dtype == tensor.dtype()) return tensor;
  if (dtype == DType::String || tensor.dtype() == DType::String || isComplex(tensor.dtype()))
    return fail("{} cannot be read as {}", kDTypeNames[tensor.dtype()], kDTypeNames[dtype]);
  RL_TRY(countValues(tensor.shape(), dtype));
  // TFDS keeps uint64 in an int64 list bit for bit.
  if (tensor.dtype() == DType::Int64 && dtype == DType::UInt64)
    return Tensor(dtype, std::string(tensor.bytes())).reshaped(tensor.shape());
  std::string bytes;
  bytes.reserve(tensor.size() * elementBytes(dtype));
  for (std::int64_t i = 0; i < tensor.size(); ++i) {
    RL_TRY(tensor.dtype() == DType::Int64
               ? appendInteger(bytes, dtype, static_cast<std::int64_t>(elementBits(DType::Int64, tensor.element(i))))
               : appendReal(bytes, dtype, tensor.number(i)));
  }
  return Tensor(dtype, std::move(bytes)).reshaped(tensor.shape());
}

Result<Tensor> scatterValues(const Tensor& values, const Shape& shape,
                             const std::function<std::int64_t(std::int64_t)>& placeOf) {
  RL_ASSIGN(const std::int64_t count, countValues(shape, values.dtype()));
  const bool isText = values.dtype() == DType::String;
  const std::int64_t each = elementBytes(values.dtype());
  std::string bytes(count * each, '\0');
  BytesValues strings(isText ? count : 0);
  for (std::int64_t i = 0; i < values.size(); ++i)
    isText ? strings[placeOf(i)].assign(values.element(i)) : bytes.replace(placeOf(i) * each, each, values.element(i));
  return Tensor(values.dtype(), std::move(bytes), std::move(strings)).reshaped(shape);
}

Tensor concatenateValues(std::span<const Tensor> tensors) {
  if (tensors.empty()) return {};
  std::string bytes;
  BytesValues strings;
  for (const Tensor& tensor : tensors) {
    bytes += tensor.bytes();
    strings.insert(strings.end(), tensor.strings().begin(), tensor.strings().end());
  }
  return {tensors.front().dtype(), std::move(bytes), std::move(strings)};
}

}  // namespace rl
