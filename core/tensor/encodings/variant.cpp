#include "core/tensor/encodings/variant.h"

#include <algorithm>

#include "core/example/wire.h"
#include "core/tensor/element.h"
#include "core/tensor/encodings/tensor_proto.h"

namespace rl {
namespace {

Result<std::vector<std::int64_t>> readIndexTensor(std::string_view bytes, std::string_view what) {
  RL_ASSIGN(const Tensor tensor, parseTensorProto(bytes));
  if (tensor.dtype() != DType::Int32 && tensor.dtype() != DType::Int64)
    return fail("its {} are {}, not int32 or int64", what, kDTypeNames[tensor.dtype()]);
  // Each takes a byte at least, unless the last is repeated, as no writer does and a tiny record could without end.
  if (tensor.size() > std::ssize(bytes))
    return fail("its {} {} do not fit their {}", formatCount(tensor.size()), what, countOf(bytes.size(), "byte"));
  std::vector<std::int64_t> numbers;
  for (std::int64_t i = 0; i < tensor.size(); ++i)
    numbers.push_back(static_cast<std::int64_t>(elementBits(tensor.dtype(), tensor.element(i))));
  return numbers;
}

Result<RaggedTensor> readRaggedElement(const VariantData& data) {
  if (data.typeName != VariantData::kRagged)
    return fail("variants of type \"{}\" cannot be read", printable(data.typeName, 60));
  RaggedTensor tensor;
  for (const std::string_view splits : std::span(data.tensors).first(data.tensors.size() - 1)) {
    RL_ASSIGN(tensor.splits.emplace_back(), readIndexTensor(splits, "row splits"));
  }
  RL_ASSIGN(tensor.values, parseTensorProto(data.tensors.back()));
  RL_TRY(tensor.validate());
  return tensor;
}

Result<RaggedTensor> readRaggedVariant(const std::vector<VariantData>& elements, const Shape& shape) {
  std::vector<RaggedTensor> rows;
  std::int64_t bytes = 0;
  for (const VariantData& element : elements) {
    RL_ASSIGN(rows.emplace_back(), readRaggedElement(element));
    bytes += std::ssize(rows.back().values.bytes());
    for (const std::string& text : rows.back().values.strings()) bytes += std::int64_t{sizeof(text)} + std::ssize(text);
    if (bytes > limits::kTensorBytes)
      return fail("its rows take {} or more, and the limit is {}", countOf(bytes, "byte"),
                  formatCount(limits::kTensorBytes));
  }
  return stackTensors(rows, shape, /*alwaysRagged=*/true);
}

Result<RaggedTensor> readSparseVariant(const std::vector<VariantData>& parts) {
  RL_ASSIGN(const auto indices, readIndexTensor(parts[0].tensors[0], "indices"));
  RL_ASSIGN(const Tensor values, parseTensorProto(parts[1].tensors[0]));
  RL_ASSIGN(const Shape shape, readIndexTensor(parts[2].tensors[0], "sizes"));
  RL_TRY(countValues(shape, values.dtype()));
  if (std::ssize(indices) != values.size() * std::ssize(shape)) {
    return fail("its {} take {} indices, but there are {}", countOf(values.size(), "value"),
                values.size() * std::ssize(shape), indices.size());
  }
  for (std::size_t at = 0; at < indices.size(); ++at) {
    if (indices[at] < 0 || indices[at] >= shape[at % shape.size()])
      return fail("the index {} lies outside {}", indices[at], formatShape(shape));
  }
  const auto placeOf = [&](std::int64_t value) {
    std::int64_t place = 0;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      place = place * shape[axis] + indices[value * shape.size() + axis];
    return place;
  };
  RL_ASSIGN(Tensor dense, scatterValues(values, shape, placeOf));
  return RaggedTensor{std::move(dense)};
}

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

Result<VariantData> VariantData::parse(std::string_view bytes) {
  VariantData data;
  WireReader reader(bytes);
  for (WireField field; reader.next(field);) {
    if (field.isMessage(1)) data.typeName = field.bytes;
    if (field.isMessage(2)) data.metadata = field.bytes;
    if (field.isMessage(3)) data.tensors.push_back(field.bytes);
  }
  if (reader.failed()) return fail("an element of the variant is malformed");
  if (data.tensors.empty()) return fail("a variant of type \"{}\" holds no tensor", printable(data.typeName, 60));
  return data;
}

std::string VariantData::serialize() const {
  std::string out;
  appendField(out, 1, typeName);
  if (!metadata.empty()) appendField(out, 2, metadata);
  for (const std::string_view tensor : tensors) appendField(out, 3, tensor);
  return out;
}

Result<SerializedTensor> parseSerialized(std::string_view bytes) {
  RL_ASSIGN(const auto& variant, readVariantElements(bytes));
  if (!variant) {
    RL_ASSIGN(Tensor dense, parseTensorProto(bytes));
    return SerializedTensor{SerializedKind::Dense, {std::move(dense)}};
  }
  std::vector<VariantData> elements;
  for (const std::string_view element : variant->elements) {
    RL_ASSIGN(elements.emplace_back(), VariantData::parse(element));
  }
  const bool sparse =
      variant->shape == Shape{3} && std::ranges::count(elements, VariantData::kPlain, &VariantData::typeName) == 3;
  RL_ASSIGN(RaggedTensor tensor, sparse ? readSparseVariant(elements) : readRaggedVariant(elements, variant->shape));
  return SerializedTensor{sparse ? SerializedKind::Sparse : SerializedKind::Ragged, std::move(tensor)};
}

std::string serializeRagged(const RaggedTensor& tensor) {
  std::vector<std::string> parts;
  for (const RowSplits& splits : tensor.splits) parts.push_back(serializeTensor(Tensor::of(splits), ProtoForm::Typed));
  parts.push_back(serializeTensor(tensor.values, ProtoForm::Typed));
  const std::string element = VariantData{VariantData::kRagged, {}, {parts.begin(), parts.end()}}.serialize();
  return serializeVariant({{}, {element}});
}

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
