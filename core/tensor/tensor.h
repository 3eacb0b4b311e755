#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/example/feature.h"
#include "core/tensor/shape.h"

namespace rl {

/// A dense tensor in row-major order. It owns its values and never changes, so copies are cheap and any thread may
/// read it.
class Tensor {
 public:
  /// An empty vector of float32.
  Tensor() : Tensor(DType::Float32, std::string()) {}
  /// A vector of the little-endian elements in `bytes`, whose size is a multiple of theirs; or else of `strings`.
  Tensor(DType dtype, std::string bytes, BytesValues strings = {});
  explicit Tensor(BytesValues strings) : Tensor(DType::String, {}, std::move(strings)) {}
  /// A vector of string, float32 or int64; empty float32 if there are values of no kind.
  static Tensor of(FeatureValues values);

  /// The same values. One size may be unknown.
  Result<Tensor> reshaped(Shape shape) const;

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  std::int64_t size() const { return size_; }

  /// All the elements; empty for strings.
  std::string_view bytes() const { return values_->bytes; }
  const BytesValues& strings() const { return values_->strings; }
  /// The bytes of one number, or one string, by its flat index.
  std::string_view element(std::int64_t index) const;

  /// As readElements() gives them.
  void readNumbers(std::int64_t first, std::int64_t step, std::span<double> out) const;
  double number(std::int64_t index) const;

 private:
  struct Values {
    std::string bytes;
    BytesValues strings;
  };

  DType dtype_;
  std::int64_t size_;
  Shape shape_;
  std::shared_ptr<const Values> values_;
};

/// As tf.io.decode_raw: a vector of the elements in `bytes`. It also takes uint32 and uint64.
Result<Tensor> decodeRaw(std::string_view bytes, DType dtype, ByteOrder order = ByteOrder::Little);

/// The same numbers in another numeric dtype. Fails on the first that does not fit.
Result<Tensor> castTensor(const Tensor& tensor, DType dtype);

/// A tensor of zeros or empty strings, but for each of `values`, which goes to the flat index `placeOf(its own)`.
Result<Tensor> scatterValues(const Tensor& values, const Shape& shape,
                             const std::function<std::int64_t(std::int64_t)>& placeOf);
/// The values of tensors of one dtype, one after another, as a vector.
Tensor concatenateValues(std::span<const Tensor> tensors);

}  // namespace rl
