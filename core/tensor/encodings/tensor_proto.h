#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/tensor/tensor.h"

/// TensorFlow's TensorProto, as tf.io.serialize_tensor and Dataset.save write it.
namespace rl {

struct TensorHeader {
  std::optional<DType> dtype;  ///< none for a variant, which is how ragged and sparse tensors are stored
  Shape shape;
};

/// What `bytes` say of themselves, if they have the fields of a TensorProto and no others. Reads no values.
std::optional<TensorHeader> sniffTensorProto(std::string_view bytes);

/// As tf.io.parse_tensor, for every dtype but variant.
Result<Tensor> parseTensorProto(std::string_view bytes);

/// Numbers go into tensor_content or into the field for their type. TensorFlow reads either.
enum class ProtoForm { Content, Typed };
std::string serializeTensor(const Tensor& tensor, ProtoForm form = ProtoForm::Content);

/// The proto with other values of the same dtype and count. It keeps its form and all its other fields.
Result<std::string> withProtoValues(std::string_view bytes, const Tensor& values);

/// A variant tensor's shape, and a serialized VariantTensorDataProto for each element, pointing into the proto.
struct VariantElements {
  Shape shape;
  std::vector<std::string_view> elements;
};
/// Nothing if the proto is of another dtype.
Result<std::optional<VariantElements>> readVariantElements(std::string_view bytes);
std::string serializeVariant(const VariantElements& variant);

}  // namespace rl
