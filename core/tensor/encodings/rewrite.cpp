#include "core/tensor/encodings/rewrite.h"

#include "core/tensor/element.h"
#include "core/tensor/encodings/tensor_proto.h"
#include "core/tensor/encodings/variant.h"

namespace rl {
namespace {

Failure noSuchElement(std::uint64_t element, std::uint64_t count) {
  return fail("the tensor has {}, so none has the index {}", countOf(count, "value"), element);
}

Result<std::string> withDenseValue(std::string_view serialized, const Tensor& tensor, std::uint64_t element,
                                   std::string_view text) {
  if (std::cmp_greater_equal(element, tensor.size())) return noSuchElement(element, tensor.size());
  RL_ASSIGN(const std::string value, parseElement(tensor.dtype(), text));
  if (tensor.element(static_cast<std::int64_t>(element)) == value) return std::string(serialized);
  if (tensor.dtype() == DType::String) {
    BytesValues strings = tensor.strings();
    strings[element] = value;
    return withProtoValues(serialized, Tensor(std::move(strings)));
  }
  std::string bytes(tensor.bytes());
  bytes.replace(element * value.size(), value.size(), value);
  return withProtoValues(serialized, Tensor(tensor.dtype(), std::move(bytes)));
}

}  // namespace

Result<std::string> withTensorValue(std::string_view serialized, std::uint64_t element, std::string_view text) {
  RL_ASSIGN(const SerializedTensor whole, parseSerialized(serialized));
  if (whole.kind == SerializedKind::Dense) return withDenseValue(serialized, whole.tensor.values, element, text);
  if (whole.kind == SerializedKind::Sparse) return fail("the values of a sparse tensor cannot be edited");

  // Only the values of the row that holds it are written anew.
  RL_ASSIGN(auto&& variant, readVariantElements(serialized));
  std::uint64_t before = 0;
  for (std::string_view& row : variant->elements) {
    RL_ASSIGN(VariantData data, VariantData::parse(row));
    RL_ASSIGN(const Tensor values, parseTensorProto(data.tensors.back()));
    if (std::cmp_less(element - before, values.size())) {
      RL_ASSIGN(const std::string changed, withDenseValue(data.tensors.back(), values, element - before, text));
      data.tensors.back() = changed;
      const std::string rewritten = data.serialize();
      row = rewritten;
      return serializeVariant(*variant);
    }
    before += values.size();
  }
  return noSuchElement(element, before);
}

}  // namespace rl
