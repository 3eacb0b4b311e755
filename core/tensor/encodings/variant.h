#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/encodings/ragged.h"

/// Serialized tensors of every kind. Ragged and sparse ones lie inside a TensorProto of dtype variant.
namespace rl {

enum class SerializedKind { Dense, Ragged, Sparse };

struct SerializedTensor {
  SerializedKind kind = SerializedKind::Dense;
  RaggedTensor tensor;  ///< a sparse one in its dense form
};

/// Any serialized tensor: a dense one, the output of RaggedTensorToVariant whole or batched, or a sparse component of
/// Dataset.save. A batch of no rows does not record its dtype, and comes as float32.
Result<SerializedTensor> parseSerialized(std::string_view bytes);

/// As RaggedTensorToVariant, unbatched and with int64 splits, and then tf.io.serialize_tensor.
std::string serializeRagged(const RaggedTensor& tensor);

/// A serialized tensor or ragged variant with one of its flat values replaced by `text`, read in the tensor's dtype.
Result<std::string> withTensorValue(std::string_view serialized, std::uint64_t element, std::string_view text);

/// One element of a variant tensor. It points into the bytes that it was read from.
struct VariantData {
  static constexpr std::string_view kRagged = "RaggedTensorVariant";
  static constexpr std::string_view kPlain = "tensorflow::Tensor";

  std::string_view typeName;
  std::string_view metadata;
  std::vector<std::string_view> tensors;  ///< serialized; there is at least one

  static Result<VariantData> parse(std::string_view bytes);
  std::string serialize() const;
};

}  // namespace rl
